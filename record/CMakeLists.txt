file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wg_record STATIC ${sources})
target_link_libraries(wg_record PUBLIC wg_analyzer wg_db wg_spool wg_microbench wg_base
                      Threads::Threads ${CMAKE_DL_LIBS} PRIVATE PkgConfig::LIBDW)
