/* Reads the names of a kernel's parameters from its source text, since a cubin has none. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct wg_definition {
    const char *source;
    const char *kernel; /* Demangled. */
    uint32_t line;      /* Of any statement in its body. */
    size_t parameter_count;
};

/* The name of one parameter, which the caller frees. NULL unless the source plainly defines the
 * kernel above that line, with that many parameters. */
char *wg_parameter_name(struct wg_definition definition, size_t index);

/* The line, just above the definition's, that subscripts a parameter by value, if nothing else has
 * used the parameter by the end of the definition's line. Otherwise 0. */
uint32_t wg_parameter_read_above(struct wg_definition definition, size_t index);
