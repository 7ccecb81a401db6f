cmake_minimum_required(VERSION 3.22)
project(warpgauge VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "GPU memory profiler that predicts kernel times and prices each cure")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

option(WG_WERROR "Treat compiler warnings as errors" OFF)
option(WG_SANITIZE "Build host code with ASan and UBSan" OFF)
include(CTest)
include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Fatbin.cmake)

add_compile_definitions(_GNU_SOURCE WG_VERSION="${PROJECT_VERSION}")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra>")
if(WG_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
if(WG_SANITIZE)
  # With the sanitizers, -O3 and -g take twice as long to compile.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-fsanitize=address,undefined;-fno-sanitize-recover=all;-O1;-g1>")
  add_link_options(-fsanitize=address -fsanitize=undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

# The build tree mirrors the installed one: programs in bin/, collectors in lib/warpgauge/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpgauge)

foreach(part base isa isa/ptx model collector replay db db/reference microbench analyzer record tune
             cli kernels packaging tests)
  add_subdirectory(${part})
endforeach()
if(WG_SANITIZE)
  target_compile_options(wg_model PRIVATE -O3) # The tests spend most of their time there.
endif()
