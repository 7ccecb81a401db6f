/* Finds a kernel's definition in its source text, where no macro or conditional hides it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes of the source. */
struct wg_span_of_text {
    size_t begin, end;
};

enum wg_declarator {
    WG_DECLARED_OTHERWISE, /* A value, a reference, a typedef, a pointer to a function. */
    WG_DECLARED_POINTER,   /* T *name */
    WG_DECLARED_ARRAY,     /* T name[] */
};

struct wg_declared_parameter {
    struct wg_span_of_text name; /* Empty if it has none. */
    enum wg_declarator declarator;
    /* Just past a pointer's last star, or past an array's first pair of brackets. */
    size_t mark_end;
    bool has_more_extents; /* As in T name[][4]. */
    bool is_restrict;
};

struct wg_kernel_source {
    size_t name_begin; /* With its scopes. */
    struct wg_declared_parameter *parameters;
    size_t parameter_count;
    /* What follows the first argument of __launch_bounds__, up to its closing bracket; and the
     * argument of __maxnreg__. The end is 0 if there is no such attribute. */
    struct wg_span_of_text bounds_rest, register_limit;
    bool has_pack;             /* Some parameter stands for any number of them. */
    bool has_conditional_head; /* A preprocessor line stands among its attributes. */
};

/* `kernel` is demangled, and `line` is any line of the definition. On success the caller frees
 * found->parameters. */
bool wg_kernel_source_find(const char *text, const char *kernel, uint32_t line,
                           struct wg_kernel_source *found);
