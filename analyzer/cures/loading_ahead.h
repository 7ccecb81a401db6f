/* Prices a loop that makes the loads of several steps at once. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

/* The compiler unrolls by 4 at least, which is how many steps it loads at once where it may. */
enum { WG_UNROLLED_STEPS = 4 };

void wg_load_ahead(struct wg_variant *variant, uint32_t steps);

/* The time if each wait for memory served `steps` times as many loads; NAN if that cannot be
 * priced. */
double wg_predict_loading_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps);
