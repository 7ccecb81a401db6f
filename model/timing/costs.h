/* Turns a demand into cycles of each resource. */
#pragma once

#include "model/timing/demand.h"

/* What one block costs each resource, in cycles of an SM or of its share. */
struct wg_costs {
    double of[WG_RESOURCE_COUNT];
    double dram_writing; /* The part of DRAM's. */
    double closing;      /* The part of the atomics' that ends warps which have looped. */
};

struct wg_costs wg_costs_of_block(const struct wg_demand *demand, const struct wg_device *device,
                                  const struct wg_parameters *parameters);
