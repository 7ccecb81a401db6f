/* Finds the loads from constant memory whose lanes ask for different addresses. No trace sees them,
 * so that is inferred from where each index comes from. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* Sets analysis->divergent_constants. The walks must have been measured. */
void wg_find_divergent_constants(struct wg_kernel_analysis *analysis);
