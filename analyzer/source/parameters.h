/* Reads the names of a kernel's parameters from its source text, since a cubin has none. */
#pragma once

#include "analyzer/source/definition.h"

struct wg_parameter_list {
    const char *source; /* Borrowed. */
    struct wg_declared_parameter *items;
    size_t count;
};

/* Empty unless `source`, which may be NULL, plainly defines the demangled `kernel` at that line,
 * with `count` parameters. The caller frees `items`. */
struct wg_parameter_list wg_parameter_list_find(const char *source, const char *kernel,
                                                uint32_t line, size_t count);

/* NULL if it has none. The caller frees it. */
char *wg_parameter_name(const struct wg_parameter_list *list, size_t index);

/* The line, just above `line`, that subscripts a parameter by value, if nothing else has used the
 * parameter by the end of `line`. Otherwise 0. */
uint32_t wg_parameter_read_above(const struct wg_parameter_list *list, size_t index, uint32_t line);
