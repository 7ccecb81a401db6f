/* The summary of a calibration that `calibrate` prints. */
#pragma once

#include <stdio.h>

#include "model/calibration.h"

/* Prints what was learned, in plain units, and how well the model fits. */
void wg_calibration_print(const struct wg_calibration *calibration, FILE *out);
