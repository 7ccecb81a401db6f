# Sets WG_CUDA when a toolkit is there. Without one, only the commands that read profiles are built.
include(CheckLanguage)
option(WG_CUDA "Build the parts that need the CUDA Toolkit" ON)
if(WG_CUDA AND NOT CMAKE_CUDA_COMPILER)
  find_program(WG_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(WG_NVCC)
    set(CMAKE_CUDA_COMPILER ${WG_NVCC} CACHE FILEPATH "CUDA compiler")
  else()
    message(STATUS "No nvcc found: building only the commands that read profiles")
    set(WG_CUDA OFF)
  endif()
endif()
if(NOT WG_CUDA)
  return()
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner
                COMMAND_ERROR_IS_FATAL ANY)
if(banner MATCHES "release ([0-9]+\\.[0-9]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.2)
  message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} is of CUDA ${CMAKE_MATCH_1}, but warpgauge needs 12.2 "
          "or later. Name a newer toolkit with CUDA_HOME in a fresh build folder, or build only "
          "the reports with -DWG_CUDA=OFF.")
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES)
  # Machine code for every architecture from sm_75 on, and PTX of the newest for later cards.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(FILTER known INCLUDE REGEX "^(7[5-9]|[89][0-9]|[0-9][0-9][0-9])$")
  list(SORT known COMPARE NATURAL)
  list(POP_BACK known newest)
  list(TRANSFORM known APPEND -real)
  set(CMAKE_CUDA_ARCHITECTURES ${known} ${newest} CACHE STRING "CUDA architectures")
endif()
enable_language(CXX CUDA)
find_package(CUDAToolkit REQUIRED)
# Under conda, CMake takes a folder below the root for the toolkit.
string(REGEX REPLACE "(/targets/[^/]+)?/bin/?$" "" WG_TOOLKIT_ROOT ${CUDAToolkit_BIN_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--threads=0;-Xcompiler=-Wall,-Wextra>")
add_compile_definitions(WG_HAVE_CUDA)
