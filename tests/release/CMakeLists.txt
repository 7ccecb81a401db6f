foreach(tool digest rewrite)
  add_executable(release_${tool} ${tool}.c)
  target_link_libraries(release_${tool} PRIVATE wg_db)
  set_target_properties(release_${tool} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

file(GLOB releases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [0-9]*)
foreach(release IN LISTS releases)
  string(REPLACE . _ name release_${release})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_release.py)
  set_property(TEST ${name} PROPERTY ENVIRONMENT WG_BUILD=${PROJECT_BINARY_DIR}
               WG_RELEASE=${CMAKE_CURRENT_SOURCE_DIR}/${release}
               PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/formats)
endforeach()
