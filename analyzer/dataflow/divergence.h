/* Finds the loads from constant memory, and the matches, whose lanes differ. No trace sees their
 * operands, so that is inferred from where each comes from. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* By offset. The walks must have been measured. The caller frees the result. */
struct wg_divergence *wg_divergences_find(const struct wg_kernel_analysis *analysis, size_t *count);
