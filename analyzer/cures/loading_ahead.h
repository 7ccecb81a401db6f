/* Prices a loop that makes the loads of several steps at once. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

enum { WG_UNROLLED_STEPS = 4 }; /* That the compiler loads at once, where it may. */

/* Stores each total once, as restrict lets the compiler do. Returns how many steps it then loads at
 * once: `steps`, or more in a loop that has lost its stores. */
uint32_t wg_restrict_loop(const struct wg_kernel_analysis *analysis, uint32_t steps,
                          struct wg_variant *variant);

/* `steps` are those of the source, so a loop that is unrolled already gains less. */
void wg_load_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps,
                   struct wg_variant *variant);

/* The time with that alone; NAN if it cannot be priced. */
double wg_predict_loading_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps);
