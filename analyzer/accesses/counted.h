/* What the instruction counts alone say about a kernel's accesses. */
#pragma once

#include "model/predict.h"

/* A trace with a site for each instruction that was counted to use memory, and with no sample and
 * no addresses. Widths are estimates. Release it with wg_trace_clear. */
struct wg_trace wg_counted_sites(const struct wg_kernel *kernel);

/* The trace does not see the spills that the compiler adds, but the counts do. This gives each of
 * them a site, with totals and no sample. */
void wg_add_counted_spills(const struct wg_kernel *kernel, struct wg_trace *trace);
