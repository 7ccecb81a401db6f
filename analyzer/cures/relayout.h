/* Gives arrays another layout in a kernel that may gain or lose by it. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"
#include "base/trial.h"

/* `layouts` has an entry for each of the analysis's arrays: NULL for one that stays as it is. The
 * variant must be fresh. */
void wg_relayout(const struct wg_kernel_analysis *analysis, const struct wg_layout *const *layouts,
                 struct wg_variant *variant);
