/* The judgements of a trial: when its times are clear of the noise, and when a result that is not
 * identical is as close as the kernel comes to itself. */
#pragma once

#include <stdbool.h>

#include "replay/trials/helpers.h"

enum { WG_MAX_PAIRS = 24 };

/* The times of alternating launches. */
struct wg_pairs {
    double baseline_us[WG_MAX_PAIRS], trial_us[WG_MAX_PAIRS];
    uint32_t count;
};

struct wg_timed_ratio {
    double baseline_us, us, noise_us;
    bool settled; /* More pairs would not change the verdict, or the gain by much. */
};

/* `jitter` is the baseline's scatter as a share of its time. It stands in while pairs are few. */
struct wg_timed_ratio wg_estimate_pairs(const struct wg_pairs *pairs, double jitter);

double wg_median(const double *values, uint32_t count); /* Of at most WG_MAX_PAIRS. */
double wg_scatter(const double *values,
                  uint32_t count); /* A standard deviation without outliers. */

/* Adds the difference of another chunk of the same run, or takes the worse of two runs. */
void wg_difference_add(struct wg_difference *total, const struct wg_difference *part);
void wg_difference_widen(struct wg_difference *spread, const struct wg_difference *run);

/* Whether a difference in one allocation is within what runs of the original showed there. */
bool wg_is_within_spread(const struct wg_difference *difference,
                         const struct wg_difference *spread);

/* The largest difference as a multiple of the largest between runs of the original. */
double wg_spreads_apart(const struct wg_difference *difference, const struct wg_difference *spread);
