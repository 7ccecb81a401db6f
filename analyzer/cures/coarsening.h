/* Gives each thread the work of several. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* Changes `cured`, a copy or variant of the analysed kernel, and gives it the registers that its
 * further loads need. False if they are too many. */
bool wg_coarsen(const struct wg_kernel_analysis *analysis, uint32_t factor,
                struct wg_kernel *cured);
