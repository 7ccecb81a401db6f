add_subdirectory(cures)
add_subdirectory(trials)
if(NOT WG_CUDA)
  return()
endif()

add_library(wg_replay_driver STATIC driver.c ../collector/guest/cubin_scan.c)
target_include_directories(wg_replay_driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(wg_replay_driver PUBLIC wg_base wg_isa ${CMAKE_DL_LIBS})

add_executable(warpgauge-replay address_space.c check.c counter.c gpu.c input_copy.c main.c
                                modules.c page_pool.c prover.c report.c stage.c steps.c tracer.c)
# NVIDIA's two tools have headers of the same names.
set_source_files_properties(counter.c PROPERTIES COMPILE_OPTIONS "-isystem;${WG_CUPTI_INCLUDE}")
set_source_files_properties(tracer.c PROPERTIES COMPILE_OPTIONS "-isystem;${WG_SANITIZER_INCLUDE}")
target_link_libraries(warpgauge-replay PRIVATE wg_trials wg_counting wg_tracing wg_snapshot)
set_target_properties(warpgauge-replay PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS warpgauge-replay RUNTIME DESTINATION lib/warpgauge)
add_dependencies(collectors warpgauge-replay)
