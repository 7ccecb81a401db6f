/* Prices a loop that makes the loads of several steps at once. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

/* How many steps the compiler loads at once where it may: in any loop, and in one with no store. */
enum { WG_UNROLLED_STEPS = 4, WG_STORELESS_STEPS = 8 };

/* `steps` are those of the source, so a loop that is unrolled already gains less. */
void wg_load_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps,
                   struct wg_variant *variant);

/* The time with that alone; NAN if it cannot be priced. */
double wg_predict_loading_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps);
