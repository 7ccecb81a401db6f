/* The time of a launch, from its demand on each resource. */
#pragma once

#include "model/timing/demand.h"

/* Returns the launch's time, and gives what each resource alone would need, both in SM cycles. */
double wg_timing_cycles(const struct wg_demand *demand, const struct wg_device *device,
                        const struct wg_parameters *parameters,
                        double resource_cycles[WG_RESOURCE_COUNT]);
