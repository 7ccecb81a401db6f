/* Every release opens the calibrations of earlier ones, and fits its own model to their samples.
 * That takes up to a minute, so the result is kept in $XDG_CACHE_HOME/warpgauge. */
#pragma once

#include "base/error.h"

struct wg_calibration;

/* As wg_calibration_fit, for wg_calibration_refit_with. Says on stderr when it has to fit. */
struct wg_error *wg_refit_once(struct wg_calibration *calibration);
