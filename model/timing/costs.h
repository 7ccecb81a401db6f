/* Turns a demand into cycles of each resource. */
#pragma once

#include "model/timing/demand.h"

/* What one block costs each resource, in cycles of an SM or of its share. */
struct wg_costs {
    double of[WG_RESOURCE_COUNT];
    double dram_reading, dram_writing;
    double port, pipe; /* The SM's link to L2, and the pipe that L1 and shared memory share. */
};

/* The blocks that the GPU holds at once. */
struct wg_wave {
    const struct wg_demand *demand;
    const struct wg_parameters *p;
    struct wg_costs costs;
    double rounds;
    double resident; /* Blocks on the busiest SM. */
    double mean;     /* Blocks on an average SM, which is what shared resources see. */
};

/* Reads all of `wave` but its costs. */
struct wg_costs wg_costs_of_block(const struct wg_wave *wave, double sm_count);
