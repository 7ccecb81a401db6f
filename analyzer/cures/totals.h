/* Running values that a loop stores at every step, where it could keep them in a register. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

/* Whether the site stores to the same element of global memory each time that a warp runs it. */
bool wg_stores_a_total(const struct wg_kernel_analysis *analysis, size_t site);

/* Leaves each such site one request for each warp. Returns whether there are any. */
bool wg_store_totals_once(const struct wg_kernel_analysis *analysis, struct wg_variant *variant);
