file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wg_cures STATIC ${sources})
target_link_libraries(wg_cures PUBLIC wg_ptx)
