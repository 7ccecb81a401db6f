/* Everything that a launch asks of the GPU, in counts. Timing needs nothing else. */
#pragma once

#include "model/timing/schedule.h"

struct wg_demand {
    double blocks;
    uint32_t block_warps, resident_blocks;
    double issued[WG_UNIT_COUNT], instructions; /* Over the grid, as are the next five. */
    double shared_wavefronts, operand_words, loaded_words;
    struct wg_flow flow;
    struct wg_hot_spot hot_spot;
    double atomic_window_bytes;
    double warp_stores;  /* Global store requests per warp. */
    double longest_warp; /* The grid's longest warp over a typical block's longest. */
    double footprint_bytes;
    bool is_queued; /* Timed in a series that was queued beforehand, as most probes are. */
    struct wg_schedule schedule;
};

/* The kernel must fit the device. `sites` has a zeroed entry for each site, which this fills in.
 * Release the result with wg_demand_clear. */
struct wg_demand wg_demand_create(const struct wg_kernel *kernel, const struct wg_listing *listing,
                                  const struct wg_device *device,
                                  const struct wg_parameters *parameters, uint32_t resident_blocks,
                                  struct wg_site_usage *sites);
void wg_demand_clear(struct wg_demand *demand);

double wg_demand_rounds(const struct wg_demand *demand); /* Per warp. */
