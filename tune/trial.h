/* One run of the program in one configuration. */
#pragma once

#include <stddef.h>

struct wg_tune_trial {
    size_t configuration;
    double gpu_us; /* Of the chosen kernels, over all their launches. NAN if it failed. */
    size_t launches;
    double wall_s;
    char *failure; /* Such as "exited with status 1", or NULL. Owned by whoever keeps the trial. */
};

struct wg_tune_trials {
    struct wg_tune_trial *items; /* In the order that they ran. */
    size_t count;
};

/* The fastest success, or NULL. */
const struct wg_tune_trial *wg_tune_trials_best(const struct wg_tune_trials *trials);

/* What the best is compared with: the success nearest the start of the lists of values, or NULL. */
const struct wg_tune_trial *wg_tune_trials_baseline(const struct wg_tune_trials *trials);

void wg_tune_trials_clear(struct wg_tune_trials *trials);
