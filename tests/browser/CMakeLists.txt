foreach(name page timeline)
  add_test(NAME browser_${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(browser_${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                       "WG_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/formats")
endforeach()
