/* What can be said of a wasteful global site from its totals, without a sampled address. */
#pragma once

#include "analyzer/patterns/pattern.h"

/* NULL if so few lanes are active that no layout would do better. */
const struct wg_pattern *wg_guess_pattern(const struct wg_site *site);

/* Sets the description and the advice, and notes that they are inferred. */
void wg_guess_explain(const struct wg_kernel_analysis *analysis,
                      const struct wg_matched_sites *matched, struct wg_finding *finding);
