/* Tells which of the program's arrays each global site works on. An array is known by the pointer
 * that the kernel was given, so two tensors in one pool are two arrays; failing that, by its device
 * symbol or allocation. */
#pragma once

#include "db/profile.h"

struct wg_array {
    char *name;  /* Such as "argument 0", "symbol table" or "allocation 3". */
    char *label; /* For sentences: the parameter's name in quotes if it is known, or else `name`. */
    char *parameter;  /* That name, or NULL. */
    size_t argument;  /* If argument_offset is not -1. */
    uint64_t pointer; /* The argument's value, or the start of the region. */
    /* Where in the argument bytes the pointer is, or -1. Another launch of the same kernel has its
     * own pointer there. */
    int64_t argument_offset;
    const struct wg_region *region; /* Borrowed from the recording; NULL if none holds it. */
    uint64_t begin, end;            /* The span that its sites touch. */
};

#define WG_NO_ARRAY SIZE_MAX

struct wg_arrays {
    struct wg_array *items; /* Only those that are touched, in order of first site. */
    size_t count;
    size_t *of_site; /* Per site: an index in `items`, or WG_NO_ARRAY outside global memory. */
};

/* Release the result with wg_arrays_clear. */
struct wg_arrays wg_arrays_find(const struct wg_recording *recording);
void wg_arrays_clear(struct wg_arrays *arrays);

/* Labels an array that was found through an argument with the name of that parameter. */
void wg_array_relabel(struct wg_array *array, const char *parameter);

/* Names it after a parameter of the source, where that is passed as several arguments. */
void wg_array_renumber(struct wg_array *array, size_t parameter);
