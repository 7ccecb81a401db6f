/* The passes that load every class, in parallel. `chosen` is the calibration to predict on, or
 * NULL for the profile's own. */
#pragma once

#include "analyzer/report.h"

/* Fills report->kernels, by total time. */
struct wg_error *wg_analyse_classes(struct wg_report *report, const struct wg_calibration *chosen);

/* Gives each kernel its options for the report's layouts. */
struct wg_error *wg_price_layouts(struct wg_report *report, const struct wg_calibration *chosen);

/* Has the model price each accepted trial of a finished report, which takes a prediction each. */
struct wg_error *wg_price_trials(struct wg_report *report, const struct wg_calibration *chosen);
