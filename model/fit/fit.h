#pragma once

#include "base/error.h"
#include "model/calibration.h"

/* Fails if the device or a sample is impossible, as a stored one may be. */
struct wg_error *wg_calibration_check(const struct wg_calibration *calibration);

/* Fits the parameters to the samples, and sets each sample's fitted_us. */
struct wg_error *wg_calibration_fit(struct wg_calibration *calibration);
