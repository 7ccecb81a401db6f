/* What a kernel's simulated warps wait for, by line of the source. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* A stable lower-case key, such as "dram". */
const char *wg_stall_name(enum wg_stall_cause cause);

/* Sums the prediction's stalls by line and cause, into kernel->stalls. */
void wg_locate_stalls(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel);
