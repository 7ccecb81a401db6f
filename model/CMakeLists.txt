file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wg_model STATIC ${sources})
target_link_libraries(wg_model PUBLIC wg_isa wg_base PRIVATE PkgConfig::CMINPACK OpenMP::OpenMP_C)
# The cache simulations count sectors all the time.
target_compile_options(wg_model PRIVATE $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mpopcnt>)
