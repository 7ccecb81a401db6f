# The cures rewrite what nvcc makes of kernels.cu, and an interpreter runs the results.
if(NOT WG_CUDA)
  return()
endif()
set(ptx ${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx)
add_custom_command(OUTPUT ${ptx} DEPENDS kernels.cu VERBATIM
  COMMAND ${CMAKE_CUDA_COMPILER} --ptx -lineinfo -arch=compute_80 -o ${ptx}
          ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
add_library(wg_cure_cases STATIC cases.c fake_gpu.c interpreter.c operations.c)
wg_embed(wg_cure_cases test_kernels_ptx ${ptx})
target_link_libraries(wg_cure_cases PUBLIC wg_trials PkgConfig::CMOCKA)
target_compile_definitions(wg_cure_cases PUBLIC WG_TOOLS="${WG_TOOLKIT_ROOT}/bin")
wg_unit_tests(cures wg_cure_cases wg_ptx_dialects)

set(dialects ${PROJECT_SOURCE_DIR}/tests/ptx/dialects.ptx)
foreach(mode none speed size)
  set(compression --compress-mode=${mode})
  if(CUDAToolkit_VERSION VERSION_LESS 12.8) # These know only LZ4.
    string(COMPARE NOTEQUAL ${mode} none is_compressed)
    set(compression -Xfatbin=-compress=$<IF:${is_compressed},true,false>)
  endif()
  add_custom_command(OUTPUT ${mode}.fatbin DEPENDS ${dialects} VERBATIM
    COMMAND ${CMAKE_CUDA_COMPILER} --fatbin -arch=compute_80 ${compression}
            -o ${mode}.fatbin ${dialects})
  target_sources(cures_toolkit PRIVATE ${mode}.fatbin)
endforeach()
target_compile_definitions(cures_toolkit PRIVATE WG_FATBINS="${CMAKE_CURRENT_BINARY_DIR}")
