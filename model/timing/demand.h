/* Everything that a launch asks of the GPU, in counts. Timing needs nothing else. */
#pragma once

#include "model/simulation/simulation.h"

struct wg_demand {
    double blocks;
    uint32_t block_warps, resident_blocks;
    /* Over the grid, as are the next five. */
    double issued[WG_UNIT_COUNT], instructions;
    double shared_wavefronts, register_reads, loaded_words, address_passes;
    struct wg_flow flow;
    struct wg_hot_spot hot_spot;
    double atomic_window_bytes;
    double warp_stores, warp_rounds; /* A warp's global stores, and its waits for memory. */
    double footprint_bytes;
    bool is_queued; /* Timed in a series that was queued beforehand, as most probes are. */
    struct wg_simulation simulation;
};

/* How the blocks of a launch fit on an SM, and about how many instructions to simulate. */
struct wg_demand_limits {
    uint32_t warp_slots, block_slots;
    double budget;
};

/* The kernel must fit the device. `sites` has a zeroed entry for each site, which this fills in.
 * Release the result with wg_demand_clear. */
struct wg_demand wg_demand_create(const struct wg_kernel *kernel, const struct wg_listing *listing,
                                  const struct wg_device *device,
                                  const struct wg_parameters *parameters,
                                  struct wg_demand_limits limits, struct wg_site_usage *sites);
void wg_demand_clear(struct wg_demand *demand);
