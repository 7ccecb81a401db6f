file(GLOB sweeps CONFIGURE_DEPENDS sweeps/*.c)
add_library(wg_microbench STATIC sweep.c machine_code.c ${sweeps})
target_link_libraries(wg_microbench PUBLIC wg_base PRIVATE wg_ptx)
if(WG_CUDA)
  target_sources(wg_microbench PRIVATE gpu.c host.c microbench.c stopwatch.c compute_kernels.cu
                                       host_graphs.c host_memory.c
                                       memory_kernels.cu helper_kernels.cu occupancy.c)
  target_compile_features(wg_microbench PRIVATE cuda_std_17)
  target_link_libraries(wg_microbench PRIVATE CUDA::cudart_static)
else()
  target_sources(wg_microbench PRIVATE without_cuda.c)
endif()
