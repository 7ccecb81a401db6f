/* Sums up what the simulated warps waited for. */
#pragma once

#include "model/timing/timing.h"

/* Fills in the prediction's stalls. `stalls` has an entry for each step of the listing. */
void wg_rank_stalls(const struct wg_listing *listing, const struct wg_timing *timing,
                    struct wg_step_stalls *stalls, struct wg_prediction *prediction);
