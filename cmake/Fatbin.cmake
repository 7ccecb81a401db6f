# wg_embed_fatbin(TARGET SYMBOL SOURCE [NVCC_OPTION...]) compiles a .cu file to machine code for each
# architecture that the build is for, and embeds that as wg_embed does.
function(wg_embed_fatbin target symbol source)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.fatbin)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  list(TRANSFORM architectures REPLACE "^([0-9]+).*" "-gencode=arch=compute_\\1,code=sm_\\1")
  list(TRANSFORM architectures REPLACE "^(native|all|all-major)$" "-arch=\\1")
  add_custom_command(OUTPUT ${fatbin} DEPFILE ${fatbin}.d DEPENDS ${source} VERBATIM
    COMMAND ${CMAKE_CUDA_COMPILER} --fatbin --threads=0 ${architectures} ${ARGN}
            -I${PROJECT_SOURCE_DIR} -MD -MF ${fatbin}.d -o ${fatbin}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  wg_embed(${target} ${symbol} ${fatbin})
endfunction()

# For cards newer than the build.
set(WG_PORTABLE_PTX -gencode=arch=compute_75,code=compute_75)
