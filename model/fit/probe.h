/* Probes go through the same model as any kernel. Their traces and listings follow from their
 * settings. */
#pragma once

#include "model/calibration.h"
#include "model/timing/demand.h"

/* Whether the settings are those of a probe that could have run. Stored ones may be anything. */
bool wg_probe_is_sound(const struct wg_probe *probe);

/* The calibration must hold the probe's code. Release the result with wg_demand_clear. */
struct wg_demand wg_probe_demand(const struct wg_probe *probe,
                                 const struct wg_calibration *calibration);

/* The sites are the loads and then the stores. Release the result with wg_trace_clear. */
struct wg_trace wg_probe_trace(const struct wg_probe *probe, const struct wg_device *device);
