/* The costs of the host's side that predictions use. */
#pragma once

#include "model/calibration.h"

/* The calibration's own, and for those that it lacks a reference machine's. It may be NULL. */
struct wg_host_costs wg_host_costs_of(const struct wg_calibration *calibration,
                                      const struct wg_device *device);

/* If any of the costs that WG_HOST_COSTS calls `kin` is a stand-in, adds a note that says so. */
void wg_note_host_stand_ins(const struct wg_calibration *calibration, const char *kin,
                            struct wg_notes *notes);
