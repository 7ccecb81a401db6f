/* Prices the cures of coalescing findings, alone and together, and gives the verdicts. */
#pragma once

#include "analyzer/findings/causes.h"

/* Completes the findings that wg_causes_find made, and sets kernel->predicted_fixed_us. */
void wg_price_causes(const struct wg_kernel_analysis *analysis, const struct wg_causes *causes,
                     struct wg_kernel_report *kernel);
