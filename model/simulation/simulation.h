/* A launch as its busiest SM sees it. A few waves of blocks are simulated, and those in the middle
 * stand for the rest. */
#pragma once

#include "model/simulation/sm.h"

struct wg_simulation {
    struct wg_sm_share share;
    struct wg_operation *operations;
    struct wg_operation *lone_operations; /* The same, for the first straggler; or NULL. */
    size_t operation_count;
    struct wg_paths paths;
    /* The block of the warp with the most requests, and one that runs rare code. Each is empty
     * unless it stands out. */
    struct wg_paths stragglers[2];
};

/* What lies on the critical path: before the last wave, in it, and in the straggler's life. */
struct wg_critical_paths {
    struct wg_delays body, tail, straggler;
};

/* Release the result with wg_simulation_clear. */
struct wg_simulation wg_simulation_create(const struct wg_listing *listing,
                                          const struct wg_trace *trace,
                                          const struct wg_site_usage *sites,
                                          struct wg_sm_share share);
void wg_simulation_clear(struct wg_simulation *simulation);

/* `stalls` is as for wg_sm_simulate. */
struct wg_critical_paths wg_simulation_run(const struct wg_simulation *simulation,
                                           const struct wg_delays *cycles,
                                           struct wg_step_stalls *stalls);
