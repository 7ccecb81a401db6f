add_library(wg_analyzer_testing STATIC tracer.c expect.c program.c)
target_link_libraries(wg_analyzer_testing PUBLIC wg_diff wg_analyzer PkgConfig::CMOCKA)
wg_unit_tests(analyzer wg_analyzer_testing)

# For scripts/bench-shapes.
if(WG_CUDA)
  add_executable(shape_sweep shapes/sweep.c ${PROJECT_SOURCE_DIR}/kernels/fdtd/fdtd.cu
                             ${PROJECT_SOURCE_DIR}/kernels/multigrid/stencil.cu)
  target_link_libraries(shape_sweep PRIVATE wg_fdtd_host wg_harness_gpu)
  set_target_properties(shape_sweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cases)
endif()
