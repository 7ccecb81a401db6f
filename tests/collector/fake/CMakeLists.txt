# Fakes of NVIDIA's three libraries, and a program for them, all in this build folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options(-Wno-unused-parameter)

file(GLOB opcodes ${PROJECT_SOURCE_DIR}/isa/opcodes/*.c)
add_library(fake_driver SHARED driver.c memory.c streams.c transfers.c unsupported.c
            ${PROJECT_SOURCE_DIR}/isa/sass.c
            ${PROJECT_SOURCE_DIR}/isa/straight.c ${opcodes}
            ${PROJECT_SOURCE_DIR}/collector/guest/cubin_scan.c)
add_library(fake_cupti SHARED cupti.c)
add_library(fake_sanitizer SHARED sanitizer.c patch.c)
add_executable(fake_program program.c)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(fake_cupti PROPERTIES OUTPUT_NAME cupti
                      SOVERSION ${CUDAToolkit_VERSION_MAJOR})
target_compile_definitions(fake_program PRIVATE
                           WG_CUPTI_SONAME="$<TARGET_SONAME_FILE_NAME:fake_cupti>")
target_include_directories(fake_sanitizer SYSTEM PRIVATE ${WG_SANITIZER_INCLUDE})
foreach(part driver cupti sanitizer program)
  wg_guest_target(fake_${part})
  if(NOT part STREQUAL sanitizer)
    target_include_directories(fake_${part} SYSTEM PRIVATE ${WG_CUPTI_INCLUDE})
  endif()
  if(NOT part STREQUAL driver)
    target_link_libraries(fake_${part} PRIVATE fake_driver Threads::Threads ${CMAKE_DL_LIBS})
  endif()
endforeach()

add_library(fake_runtime OBJECT runtime.c)
wg_guest_target(fake_runtime)
target_compile_options(fake_runtime PRIVATE -g0)
foreach(name operations operations_plain)
  add_executable(fake_${name} operations.c)
  wg_guest_target(fake_${name})
  target_link_libraries(fake_${name} PRIVATE fake_runtime fake_driver Threads::Threads
                        ${CMAKE_DL_LIBS})
endforeach()
target_compile_options(fake_operations PRIVATE -g)
target_compile_options(fake_operations_plain PRIVATE -g0)

add_library(fake_oldest_driver SHARED $<TARGET_OBJECTS:fake_driver>)
wg_guest_target(fake_oldest_driver)
target_link_options(fake_oldest_driver PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cuda_12_2.map")
set_target_properties(fake_oldest_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LINKER_LANGUAGE C
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cuda-12.2)

add_custom_command(OUTPUT kernels.cubin DEPENDS kernels.cu VERBATIM
  COMMAND ${CMAKE_CUDA_COMPILER} -cubin -lineinfo -arch=sm_90 -o kernels.cubin
          ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
add_custom_target(fakes ALL DEPENDS kernels.cubin)
add_dependencies(fakes fake_oldest_driver fake_cupti fake_sanitizer fake_program collectors warpgauge)
add_dependencies(fakes fake_operations fake_operations_plain)

wg_unit_tests(collector wg_guest)
foreach(name calls handles)
  target_include_directories(collector_${name} SYSTEM PRIVATE ${WG_CUPTI_INCLUDE}
                             ${CUDAToolkit_INCLUDE_DIRS})
endforeach()
