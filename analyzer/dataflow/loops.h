/* The loops of a kernel's machine code, and what ties their steps together. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* From the weakest tie to the strongest. */
enum wg_dependence {
    WG_STEPS_INDEPENDENT,
    WG_STEPS_REDUCE, /* They only add to a sum, a maximum or the like. */
    WG_STEPS_UNCHECKED,
    WG_STEPS_RECUR,           /* Each needs a value that the one before computed. */
    WG_STEPS_RECUR_IN_MEMORY, /* One loads what another stores. */
};

/* Offsets in the function: its first instruction, and one past its last. */
struct wg_loop {
    int64_t begin, end;
};

/* The innermost loop around an instruction. Its end is 0 if there is none. */
struct wg_loop wg_loop_around(const struct wg_kernel *kernel, int64_t offset);

/* Whether all of a loop is code from the toolkit's headers, as in curand_init. */
bool wg_loop_is_toolkits(const struct wg_recorded_kernel *recorded, struct wg_loop loop);

#define WG_NO_LOOPING_SITE SIZE_MAX

/* The global site that runs most often, if each warp runs it more than once. */
size_t wg_busiest_looping_site(const struct wg_kernel_analysis *analysis);

/* That site, unless its loop is entered again and again for fewer than `steps`. Then it is one of
 * the nearest loop around it that is long enough, and `is_outer` is set. */
size_t wg_long_looping_site(const struct wg_kernel_analysis *analysis, double steps,
                            bool *is_outer);

/* Of the innermost loop around a site, by its registers and by the addresses of a sampled warp. */
enum wg_dependence wg_loop_dependence(const struct wg_kernel_analysis *analysis, size_t site);

/* Whether the steps of a site's loop may go to other threads, and so may those of every other loop
 * that does much of the kernel's work. */
bool wg_kernel_steps_may_part(const struct wg_kernel_analysis *analysis, size_t site);

static inline bool wg_loop_holds(struct wg_loop loop, int64_t offset)
{
    return offset >= loop.begin && offset < loop.end;
}
