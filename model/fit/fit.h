/* Fits the model's parameters to a GPU's microbenchmark samples. */
#pragma once

#include "base/error.h"
#include "model/calibration.h"

/* Fits the parameters to the samples, and sets each sample's fitted_us. A fit that is poor or does
 * not converge adds a note. */
struct wg_error *wg_calibration_fit(struct wg_calibration *calibration);
