foreach(tool digest rewrite)
  add_executable(release_${tool} ${tool}.c)
  target_link_libraries(release_${tool} PRIVATE wg_db)
  set_target_properties(release_${tool} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

add_test(NAME release_0_1_0
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_0_1_0.py)
set_property(TEST release_0_1_0 PROPERTY ENVIRONMENT WG_BUILD=${PROJECT_BINARY_DIR}
             PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/formats)
