# The programs with known answers, which scripts/record runs. They are built as a user would build
# them, for the architecture of the recordings, and with PTX for later cards.
if(WG_CUDA)
  add_custom_target(validation_programs)
  foreach(source ../cases/patterns.cu ../cases/causes.cu tuning.cu set_aside.cu applications.cu
                 pairs.cu other_pairs.cu)
    get_filename_component(name ${source} NAME_WE)
    add_executable(validation_${name} ${source})
    target_compile_options(validation_${name} PRIVATE -lineinfo)
    set_target_properties(validation_${name} PROPERTIES OUTPUT_NAME ${name} CUDA_STANDARD 17
                          CUDA_ARCHITECTURES 90 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cases)
    add_dependencies(validation_programs validation_${name})
  endforeach()
endif()

add_test(NAME validation_scripts
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_scripts.py)
set_tests_properties(validation_scripts PROPERTIES
                     ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)

# The demo's recording has one kernel, whose best trial takes 4,496 us to 946.
add_test(NAME validation_bench_prove
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/scripts/bench-prove --proven
                 --build ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/tests/recordings/proven/lbm.wgp)
set_tests_properties(validation_bench_prove PROPERTIES PASS_REGULAR_EXPRESSION
                     "1 have trials, 1 gain 10% or more, 4\\.75 times")
