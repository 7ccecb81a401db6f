file(GLOB sources CONFIGURE_DEPENDS *.c accesses/*.c actions/*.c cubin/*.c cures/*.c dataflow/*.c
     findings/*.c limits/*.c patterns/*.c program/*.c source/*.c)
add_library(wg_analyzer STATIC ${sources})
# The C++ runtime is linked for its demangler alone.
target_link_libraries(wg_analyzer PUBLIC wg_db wg_model wg_base
                      PRIVATE PkgConfig::LIBDW OpenMP::OpenMP_C stdc++)

add_subdirectory(diff)
add_subdirectory(formats)
