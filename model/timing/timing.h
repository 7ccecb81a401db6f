/* The time of a launch: its simulated SM, at the latencies that its own load on memory brings. */
#pragma once

#include "model/timing/demand.h"

struct wg_timing {
    double cycles;
    double resource_cycles[WG_RESOURCE_COUNT]; /* What each alone would need. */
    double sm_cycles;                          /* The time if L2 and DRAM could move any amount. */
    struct wg_delays delays;                   /* At the load of most of the launch. */
};

/* Takes the critical paths to stay as they are, which holds near the delays that gave them. */
struct wg_timing wg_timing_along(const struct wg_critical_paths *paths,
                                 const struct wg_demand *demand, const struct wg_device *device,
                                 const struct wg_parameters *parameters);

/* Simulates until the latencies agree with the load. `stalls` is NULL, or is set for each of the
 * listing's `steps`. */
struct wg_critical_paths wg_settled_paths(const struct wg_demand *demand,
                                          const struct wg_device *device,
                                          const struct wg_parameters *parameters,
                                          struct wg_step_stalls *stalls, size_t steps);
