file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wg_model STATIC ${sources})
target_link_libraries(wg_model PUBLIC wg_isa wg_base PRIVATE PkgConfig::CMINPACK OpenMP::OpenMP_C)
