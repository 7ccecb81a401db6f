/* Runs the tuned program under the collectors, out of sight. */
#pragma once

#include "collector/spool/config.h"
#include "tune/domain.h"
#include "tune/trial.h"

struct wg_runner {
    const struct wg_domain *domain;
    char *const *command; /* With its placeholders. */
    const struct wg_filter *filter;
    const char *stem; /* Profiles are named by adding to it. */
    int interruption; /* The signal that asked warpgauge to stop, or 0. */
};

/* Completes `trial`, whose configuration is set. Fails only if no configuration could run, or on an
 * interruption. */
struct wg_error *wg_runner_time(struct wg_runner *runner, double timeout_s,
                                struct wg_tune_trial *trial);

/* Makes a full profile, without a calibration, at `path`. Fails if the program does. */
struct wg_error *wg_runner_profile(struct wg_runner *runner, const struct wg_tune_trial *trial,
                                   const char *path);
