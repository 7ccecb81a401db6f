wg_unit_tests(db wg_db PkgConfig::SQLITE)
add_test(NAME db_files COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_files.py)
set_tests_properties(db_files PROPERTIES ENVIRONMENT WARPGAUGE=$<TARGET_FILE:warpgauge>)
