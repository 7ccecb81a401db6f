# The collectors compile these files too, so they allocate nothing and print nothing.
file(GLOB sources CONFIGURE_DEPENDS *.c opcodes/*.c)
add_library(wg_isa STATIC ${sources})
