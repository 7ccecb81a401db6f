file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*.c)
list(TRANSFORM commands REPLACE "(.*)\\.c" "X(\\1)")
list(JOIN commands " " commands)
file(CONFIGURE OUTPUT command_list.h CONTENT "#define WG_EACH_COMMAND(X) @commands@\n")

list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(wg_cli STATIC ${sources})
target_link_libraries(wg_cli PUBLIC wg_tune wg_record wg_formats wg_analyzer wg_db wg_microbench
                      wg_model wg_base)

add_executable(warpgauge main.c)
target_include_directories(warpgauge PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(warpgauge PRIVATE wg_cli)
install(TARGETS warpgauge RUNTIME DESTINATION bin)
