/* Spills and local arrays. Their addresses are offsets in each thread's own window, and the line
 * sample holds none of them. */
#pragma once

#include "model/traffic/coalescing.h"
#include "model/traffic/usage.h"

/* The lines of a request of the sampled warp numbered `warp`. */
void wg_coalesce_local(const struct wg_trace *trace, const struct wg_request *request,
                       uint32_t warp, struct wg_coalescing *coalescing);

/* How much of the resident threads' local memory does not fit in an L1 of this size. */
double wg_local_miss_share(const struct wg_cache_sim *sim, double l1_bytes);

/* Adds the DRAM traffic of the local sites, after wg_simulate_l2 has given the footprint. */
void wg_local_spill_to_dram(const struct wg_cache_sim *sim, double footprint_bytes,
                            struct wg_site_usage *sites);
