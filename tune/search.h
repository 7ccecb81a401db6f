/* Chooses which configuration to run next, by Bayesian optimisation: one model of the speed and one
 * of the chance to work at all say where the expected improvement is greatest. */
#pragma once

#include <stdint.h>

#include "tune/domain.h"

/* Choosing costs the cube of the runs so far. */
enum { WG_SEARCH_MOST_RUNS = 500 };

struct wg_search;

/* The domain must outlive the search. */
struct wg_search *wg_search_create(const struct wg_domain *domain, uint32_t seed);
void wg_search_destroy(struct wg_search *search); /* Accepts NULL. */

/* A quarter of the configurations, within bounds that suit very small and very large domains. */
size_t wg_search_default_runs(const struct wg_domain *domain);

/* `time_us` is NAN if the configuration failed. Each may be observed once. */
void wg_search_observe(struct wg_search *search, size_t configuration, double time_us);

/* One that has not been observed, starting with 0. There must be one left. */
size_t wg_search_next(struct wg_search *search);
