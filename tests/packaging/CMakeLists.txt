foreach(name oldest_cuda packages without_cuda)
  add_test(NAME packaging_${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(packaging_${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                       "WG_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/formats")
endforeach()
