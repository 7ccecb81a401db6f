/* A limit is a cause of lost time other than coalescing. Each is one file of this folder, named in
 * table.c. */
#pragma once

#include "analyzer/findings/finding.h"

struct wg_limit {
    /* Adds priced findings if the limit matters. The kernel has its coalescing findings already,
     * and those of earlier rows. */
    void (*find)(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel);
};

extern const struct wg_limit *const wg_limits[]; /* It ends in NULL. */

extern const struct wg_limit wg_limit_bank_conflict, wg_limit_spill, wg_limit_poor_reuse,
    wg_limit_low_parallelism, wg_limit_host_memory, wg_limit_divergent_constant,
    wg_limit_contended_atomic, wg_limit_stack_copy, wg_limit_double_math, wg_limit_aliasing;

/* The stores that copy a parameter to the stack, if they are most of what goes to local memory. */
struct wg_sites wg_stack_copy_sites(const struct wg_kernel_analysis *analysis);

/* Whether another block shape alone is worthwhile, with no earlier finding to fix first. */
bool wg_shape_matters(const struct wg_kernel_analysis *analysis,
                      const struct wg_kernel_report *kernel);
