file(GLOB sources CONFIGURE_DEPENDS spool/*.c)
add_library(wg_spool STATIC ${sources})
target_link_libraries(wg_spool PUBLIC wg_base OpenMP::OpenMP_C)
if(NOT WG_CUDA)
  return()
endif()

include(FindSanitizerApi.cmake)
find_path(WG_CUPTI_INCLUDE cupti.h REQUIRED
          HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
set(soname "WG_CUPTI_SONAME=\"libcupti.so.${CUDAToolkit_VERSION_MAJOR}\"")
# Where the command looks last for NVIDIA's libraries.
target_compile_definitions(wg_spool INTERFACE ${soname}
  WG_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR}
  WG_BUILD_TOOLKIT="${CUDAToolkit_BIN_DIR}/.." WG_BUILD_SANITIZER="${WG_SANITIZER_LIBRARY}")

# The collectors run inside other programs, which are not built with ASan.
function(wg_guest_target target)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS guest/*.c ../isa/sass.c ../isa/opcodes/*.c)
add_library(wg_guest STATIC ${sources} ../base/map.c ../base/rank.c)
wg_guest_target(wg_guest)
target_include_directories(wg_guest SYSTEM PRIVATE ${WG_CUPTI_INCLUDE})
target_link_libraries(wg_guest PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

function(wg_injected_library part)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.c)
  add_library(warpgauge-${part} MODULE ${sources})
  wg_guest_target(warpgauge-${part})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(warpgauge-${part} PRIVATE
                      "LINKER:--version-script=${exports},-z,defs,-z,nodelete")
  target_link_libraries(warpgauge-${part} PRIVATE wg_guest)
  install(TARGETS warpgauge-${part} LIBRARY DESTINATION lib/warpgauge)
endfunction()

wg_injected_library(nvtx)

wg_injected_library(cupti)
target_include_directories(warpgauge-cupti SYSTEM PRIVATE ${WG_CUPTI_INCLUDE})
target_compile_definitions(warpgauge-cupti PRIVATE ${soname})
# The demangler alone, so that no C++ library is forced on the program.
target_link_libraries(warpgauge-cupti PRIVATE -l:libsupc++.a)

# A patch must be machine code, for each architecture that the build is for.
set(patch ${CMAKE_CURRENT_BINARY_DIR}/patch.fatbin)
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
list(TRANSFORM architectures REPLACE "^([0-9]+).*" "-gencode=arch=compute_\\1,code=sm_\\1")
list(TRANSFORM architectures REPLACE "^(native|all|all-major)$" "-arch=\\1")
add_custom_command(OUTPUT ${patch} DEPFILE ${patch}.d DEPENDS trace/patch.cu VERBATIM
  COMMAND ${CMAKE_CUDA_COMPILER} --fatbin --compile-as-tools-patch --threads=0 ${architectures}
          -I${PROJECT_SOURCE_DIR} -I${WG_SANITIZER_INCLUDE} -MD -MF ${patch}.d
          -o ${patch} ${CMAKE_CURRENT_SOURCE_DIR}/trace/patch.cu)
wg_injected_library(trace)
target_include_directories(warpgauge-trace SYSTEM PRIVATE ${WG_SANITIZER_INCLUDE})
wg_embed(warpgauge-trace wg_patch_fatbin ${patch})

add_custom_target(collectors DEPENDS warpgauge-cupti warpgauge-trace warpgauge-nvtx)
