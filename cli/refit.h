/* Every release opens the calibrations of earlier ones, and fits its own model to their samples.
 * That takes up to a minute, so the result is kept in $XDG_CACHE_HOME/warpgauge. */
#pragma once

#include "base/error.h"

struct wg_calibration;

/* Fits the samples, with borrowed machine code if the calibration has none for its probes. */
struct wg_error *wg_fit_with_code(struct wg_calibration *calibration);

/* Does nothing unless the calibration needs a fit. Says on stderr when it has to fit. Accepts NULL.
 */
struct wg_error *wg_refit_if_needed(struct wg_calibration *calibration);
