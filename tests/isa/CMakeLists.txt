wg_unit_tests(isa wg_isa wg_base)

add_executable(isa_decode decode.c)
target_link_libraries(isa_decode PRIVATE wg_isa)
set_target_properties(isa_decode PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A toolkit that was put together from wheels has none; scripts/requirements.txt names its package.
file(GLOB wheels ${PROJECT_SOURCE_DIR}/build-downloads/venv/lib/*/site-packages/nvidia/*/bin)
find_program(WG_NVDISASM nvdisasm HINTS ${WG_TOOLKIT_ROOT}/bin PATHS ${wheels})
add_test(NAME isa_nvdisasm
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_nvdisasm.py
                 $<TARGET_FILE:isa_decode> --nvcc=${CMAKE_CUDA_COMPILER} --nvdisasm=${WG_NVDISASM})
