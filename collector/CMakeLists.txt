file(GLOB sources CONFIGURE_DEPENDS spool/*.c)
list(APPEND sources snapshot/channel.c snapshot/manifest.c cupti/name_match.c
     guest/cubin_scan.c)
add_library(wg_spool STATIC ${sources})
target_link_libraries(wg_spool PUBLIC wg_isa wg_base OpenMP::OpenMP_C PRIVATE stdc++)
if(NOT WG_CUDA)
  return()
endif()

include(FindSanitizerApi.cmake)
find_path(WG_CUPTI_INCLUDE cupti.h REQUIRED
          HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
set(soname "WG_CUPTI_SONAME=\"libcupti.so.${CUDAToolkit_VERSION_MAJOR}\"")
# Where the command looks last for NVIDIA's libraries.
target_compile_definitions(wg_spool INTERFACE ${soname}
  WG_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR} WG_CUDA_MINOR=${CUDAToolkit_VERSION_MINOR}
  WG_BUILD_TOOLKIT="${WG_TOOLKIT_ROOT}" WG_BUILD_SANITIZER="${WG_LASTING_SANITIZER}")

# The collectors run inside other programs, which are not built with ASan.
function(wg_guest_target target)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS guest/*.c ../isa/sass.c ../isa/straight.c ../isa/opcodes/*.c)
add_library(wg_guest STATIC ${sources} ../base/map.c ../base/rank.c)
wg_guest_target(wg_guest)
target_include_directories(wg_guest SYSTEM PRIVATE ${WG_CUPTI_INCLUDE})
target_link_libraries(wg_guest PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# What the replay process shares with the collectors: counting, tracing, and carrying snapshots.
function(wg_guest_library name)
  add_library(${name} STATIC ${ARGN})
  wg_guest_target(${name})
  target_link_libraries(${name} PUBLIC wg_guest)
endfunction()

wg_guest_library(wg_counting cupti/api.c cupti/counting.c)
target_include_directories(wg_counting SYSTEM PRIVATE ${WG_CUPTI_INCLUDE})

wg_guest_library(wg_tracing trace/api.c trace/block_choice.c trace/capture.c trace/patching.c
                 trace/regions.c trace/transfers.c)
target_include_directories(wg_tracing SYSTEM PRIVATE ${WG_SANITIZER_INCLUDE})
wg_embed_fatbin(wg_tracing wg_patch_fatbin trace/patch.cu --compile-as-tools-patch
                -I${WG_SANITIZER_INCLUDE})

file(GLOB sources CONFIGURE_DEPENDS snapshot/*.c)
wg_guest_library(wg_snapshot ${sources})
target_include_directories(wg_snapshot SYSTEM PRIVATE ${WG_CUPTI_INCLUDE})
wg_embed_fatbin(wg_snapshot wg_digest_fatbin snapshot/digest_kernel.cu ${WG_PORTABLE_PTX})

file(GLOB sources CONFIGURE_DEPENDS host/*.c)
wg_guest_library(wg_host ${sources})
target_include_directories(wg_host SYSTEM PRIVATE ${WG_CUPTI_INCLUDE})

# wg_injected_library(FOLDER [LIBRARY...]) builds what of the folder is not in those libraries.
function(wg_injected_library part)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${part}/*.c)
  foreach(library IN LISTS ARGN)
    get_target_property(shared ${library} SOURCES)
    list(REMOVE_ITEM sources ${shared})
  endforeach()
  add_library(warpgauge-${part} MODULE ${sources})
  wg_guest_target(warpgauge-${part})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(warpgauge-${part} PRIVATE
                      "LINKER:--version-script=${exports},-z,defs,-z,nodelete")
  target_link_libraries(warpgauge-${part} PRIVATE ${ARGN} wg_guest)
  install(TARGETS warpgauge-${part} LIBRARY DESTINATION lib/warpgauge)
endfunction()

wg_injected_library(nvtx)

wg_injected_library(cupti wg_host wg_counting wg_snapshot)
target_include_directories(warpgauge-cupti SYSTEM PRIVATE ${WG_CUPTI_INCLUDE})
target_compile_definitions(warpgauge-cupti PRIVATE ${soname})
# The demangler alone, so that no C++ library is forced on the program.
target_link_libraries(warpgauge-cupti PRIVATE -l:libsupc++.a)

wg_injected_library(trace wg_tracing)
target_include_directories(warpgauge-trace SYSTEM PRIVATE ${WG_SANITIZER_INCLUDE})

add_custom_target(collectors DEPENDS warpgauge-cupti warpgauge-trace warpgauge-nvtx)
