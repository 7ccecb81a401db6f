/* The costs of the host's side that predictions use. */
#pragma once

#include "model/calibration.h"

/* The calibration's own; or where it has none, those of a reference machine. It may be NULL. */
struct wg_host_costs wg_host_costs_of(const struct wg_calibration *calibration,
                                      const struct wg_device *device);

/* A sentence that says what stands in for them, or NULL if they were measured. */
const char *wg_host_costs_caveat(const struct wg_calibration *calibration);
