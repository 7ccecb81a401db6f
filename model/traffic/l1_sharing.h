/* How the resident warps share an SM's L1, judged from the totals of the whole grid. */
#pragma once

#include "model/traffic/usage.h"

/* What their shared memory leaves of it. */
double wg_l1_capacity_bytes(const struct wg_cache_sim *sim);

/* Of their stores, those that follow one of another warp into the store queue. */
double wg_l1_intrusion_share(const struct wg_cache_sim *sim);

/* Of them, those that take turns at any one time. */
double wg_l1_running_share(const struct wg_cache_sim *sim);
