/* Lists the arrays of one kernel, for the table of the whole program. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* Sets kernel->uses, in the order of analysis->arrays, and kernel->earlier. */
void wg_list_array_uses(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel);
