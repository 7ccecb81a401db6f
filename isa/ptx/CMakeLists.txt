file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wg_ptx STATIC ${sources})
target_link_libraries(wg_ptx PUBLIC wg_base PRIVATE PkgConfig::ZSTD PkgConfig::LZ4)
