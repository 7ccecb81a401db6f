/* A kernel that took over the work of others looks like a slower one. These tell the two apart. */
#pragma once

#include "analyzer/diff/diff.h"

/* Before pairs are judged: parts each guessed pair whose growth kernels that are gone can account
 * for. The total then judges it. */
void wg_part_fused(struct wg_diff *diff);

/* After they are judged: sets `is_fused` in the other pairs that grew for that reason. */
void wg_mark_fused(struct wg_diff *diff);

/* Some figure of a kernel, per launch; NAN if it is unknown. */
typedef double wg_figure(const struct wg_kernel_report *kernel);

/* How much of a figure the launches that are gone had, less what the new ones have. */
double wg_freed(const struct wg_diff *diff, wg_figure *figure);

/* Takes a pair's growth out of *freed, if that can account for it. Returns whether it did. */
bool wg_take_over(const struct wg_pair *pair, wg_figure *figure, double *freed);
