/* The summary of a calibration that `calibrate` prints. */
#pragma once

#include <stdio.h>

#include "model/calibration.h"

/* Prints what was learned, in plain units, and how well the model fits. */
void wg_calibration_print(const struct wg_calibration *calibration, FILE *out);

/* Prints each fitted constant with its unit, the sweep that shows it, and its meaning. */
void wg_calibration_print_constants(const struct wg_calibration *calibration, FILE *out);
