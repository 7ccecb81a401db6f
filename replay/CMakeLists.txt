add_subdirectory(cures)
add_subdirectory(trials)
if(NOT WG_CUDA)
  return()
endif()

add_library(wg_replay_driver STATIC driver.c)
target_include_directories(wg_replay_driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(wg_replay_driver PUBLIC wg_base ${CMAKE_DL_LIBS})
