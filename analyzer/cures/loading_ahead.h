/* Prices a loop that makes the loads of several steps at once. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* The time if each wait for memory served `steps` times as many loads; NAN if that cannot be
 * priced. */
double wg_predict_loading_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps);
