/* The loop of `warpgauge tune`: choose a configuration, run it, keep the result. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "tune/domain.h"
#include "tune/trial.h"

struct wg_tuning {
    const struct wg_domain *domain;
    bool is_exhaustive;
    size_t runs; /* In all, with the trials that there are at the start. */
    uint32_t seed;
    double timeout_s; /* 0 to derive it from the runs so far. */

    /* Completes `trial`, whose configuration is set. A failure of the program goes in the trial.
     * An error ends the tuning, and the trial is dropped. */
    struct wg_error *(*run)(void *context, double timeout_s, struct wg_tune_trial *trial);
    void *context;
};

/* Adds to `trials`, which may hold those of an earlier tuning, each configuration at most once.
 * After an error they are still valid. */
struct wg_error *wg_tuning_run(const struct wg_tuning *tuning, struct wg_tune_trials *trials);
