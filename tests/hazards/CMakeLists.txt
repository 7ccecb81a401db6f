# Programs that break profilers, built as users would build them, and the script that runs them.
if(NOT WG_CUDA)
  return()
endif()
set(folder ${PROJECT_BINARY_DIR}/cases/hazards)
add_custom_target(hazard_programs)

function(wg_hazard_program name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "SOURCES;OPTIONS;PROPERTIES")
  add_executable(hazard_${name} ${_SOURCES})
  target_compile_options(hazard_${name} PRIVATE ${_OPTIONS})
  target_link_options(hazard_${name} PRIVATE -fno-sanitize=all)
  set_target_properties(hazard_${name} PROPERTIES OUTPUT_NAME ${name} CUDA_STANDARD 17
                        CUDA_ARCHITECTURES 90 RUNTIME_OUTPUT_DIRECTORY ${folder} ${_PROPERTIES})
  add_dependencies(hazard_programs hazard_${name})
endfunction()

wg_hazard_program(hazards SOURCES ../cases/hazards.cu OPTIONS -lineinfo)
foreach(name field proofs)
  wg_hazard_program(${name} SOURCES ../cases/${name}.cu OPTIONS -lineinfo)
endforeach()
foreach(name awkward features launches lifetimes modules reach)
  wg_hazard_program(${name} SOURCES programs/${name}.cu OPTIONS -lineinfo)
endforeach()
wg_hazard_program(operations SOURCES programs/operations.cu OPTIONS -lineinfo -g)
wg_hazard_program(host SOURCES ../cases/host.cu OPTIONS -lineinfo -g)
wg_hazard_program(machine_code SOURCES programs/awkward.cu PROPERTIES CUDA_ARCHITECTURES 90-real)
wg_hazard_program(nested SOURCES programs/nested.cu OPTIONS -lineinfo
                  PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(hazard_modules PRIVATE CUDA::cuda_driver CUDA::nvrtc)
set_target_properties(hazard_modules PROPERTIES BUILD_WITH_INSTALL_RPATH ON # Not the stub's folder.
                      INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})

set(built programs/built.cu)
wg_hazard_program(plain SOURCES ${built})
wg_hazard_program(debug SOURCES ${built} OPTIONS -G)
wg_hazard_program(ptx SOURCES ${built} OPTIONS -lineinfo PROPERTIES CUDA_ARCHITECTURES 75-virtual)
wg_hazard_program(packed SOURCES ${built} OPTIONS -lineinfo -Xfatbin=-compress-all)
target_link_options(hazard_packed PRIVATE -s)
wg_hazard_program(separate SOURCES ${built} programs/built_part.cu OPTIONS -lineinfo -DSEPARATE
                  PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_test(NAME hazards_on_gpu
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                 $<TARGET_FILE:warpgauge> ${folder})
set_tests_properties(hazards_on_gpu PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)
