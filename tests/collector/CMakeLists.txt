wg_unit_tests(collector wg_cli)
target_sources(collector_budget PRIVATE ${PROJECT_SOURCE_DIR}/collector/snapshot/budget.c)

if(WG_CUDA)
  add_subdirectory(fake)
  foreach(name passes replay filters faults usage source_names versions slurm operations)
    add_test(NAME collector_${name}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_property(TEST collector_${name} PROPERTY ENVIRONMENT
                 WARPGAUGE=$<TARGET_FILE:warpgauge> WG_FAKES=$<TARGET_FILE_DIR:fake_driver>
                 WG_NVCC=${CMAKE_CUDA_COMPILER})
  endforeach()
  set_property(TEST collector_slurm PROPERTY SKIP_RETURN_CODE 77)
endif()
