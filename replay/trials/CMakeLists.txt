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

wg_embed_fatbin(wg_trials wg_trial_helpers helpers.cu ${WG_PORTABLE_PTX})
