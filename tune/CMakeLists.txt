file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wg_tune STATIC ${sources})
target_link_libraries(wg_tune PUBLIC wg_record wg_formats wg_analyzer wg_db wg_base)
