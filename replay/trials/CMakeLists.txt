# What needs no GPU.
add_library(wg_trial_logic STATIC assembler.c search.c statistics.c)
target_link_libraries(wg_trial_logic PUBLIC wg_cures)
if(NOT WG_CUDA)
  return()
endif()

add_library(wg_trials STATIC baseline.c bench.c build.c chunks.c loaded.c moves.c poison.c setup.c
                             spread.c timing.c trial.c trials.c)
target_link_libraries(wg_trials PUBLIC wg_trial_logic wg_replay_driver wg_isa
                                PRIVATE OpenMP::OpenMP_C)

# Machine code for each architecture that the build is for, and PTX for later ones.
set(helpers ${CMAKE_CURRENT_BINARY_DIR}/helpers.fatbin)
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
list(TRANSFORM architectures REPLACE "^([0-9]+).*" "-gencode=arch=compute_\\1,code=sm_\\1")
list(TRANSFORM architectures REPLACE "^(native|all|all-major)$" "-arch=\\1")
add_custom_command(OUTPUT ${helpers} DEPENDS helpers.cu helpers.h VERBATIM
  COMMAND ${CMAKE_CUDA_COMPILER} --fatbin --threads=0 ${architectures}
          -gencode=arch=compute_75,code=compute_75 -I${PROJECT_SOURCE_DIR} -o ${helpers}
          ${CMAKE_CURRENT_SOURCE_DIR}/helpers.cu)
wg_embed(wg_trials wg_trial_helpers ${helpers})
