/* One GPU's raw microbenchmark samples, and the constants fitted to them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/device.h"
#include "base/error.h"
#include "base/host_costs.h"
#include "base/notes.h"
#include "base/probe_code.h"
#include "model/parameters.h"

struct wg_calibration {
    struct wg_device device;
    int64_t created_unix_s;
    struct wg_sample *samples;
    size_t sample_count;
    struct wg_probe_code code; /* Empty if the release that measured it kept none. */
    struct wg_parameters *parameters;
    struct wg_host_costs host;
    struct wg_notes notes; /* Warnings from the time of measuring: a busy GPU, noisy samples. */
    bool needs_fit; /* The parameters are those of another version of the model, so unusable. */
};

void wg_calibration_destroy(struct wg_calibration *calibration); /* Accepts NULL. */

/* Fails if the device or a sample is impossible, as a stored one may be. */
struct wg_error *wg_calibration_check(const struct wg_calibration *calibration);

/* Samples that differ in one setting only, beside the fitted model, for drawing. */
struct wg_curve {
    const char *title, *x_label, *y_label; /* Static. Curves of one title belong in one plot. */
    char *series;
    struct wg_curve_point {
        double x, measured, fitted;
    } * points; /* By x. */
    size_t point_count;
};

/* The caller owns the result. */
struct wg_curve *wg_calibration_curves(const struct wg_calibration *calibration, size_t *count);
void wg_curves_destroy(struct wg_curve *curves, size_t count);
