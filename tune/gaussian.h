/* A Gaussian process: from values at a few points, the likely value at any other and its doubt. */
#pragma once

#include <stddef.h>

enum { WG_GAUSSIAN_MOST_FEATURES = 49 };

/* Coordinates further apart than 1 count as 1 apart, which lets whole numbers stand for words. */
struct wg_feature_vector {
    double at[WG_GAUSSIAN_MOST_FEATURES];
};

struct wg_belief {
    double mean, deviation;
};

struct wg_gaussian;

struct wg_gaussian *wg_gaussian_create(size_t feature_count);
void wg_gaussian_destroy(struct wg_gaussian *process); /* Accepts NULL. */

void wg_gaussian_observe(struct wg_gaussian *process, const struct wg_feature_vector *point,
                         double value);

/* Takes in what has been observed, and learns how much each feature matters. */
void wg_gaussian_fit(struct wg_gaussian *process);

/* By the last fit, which must have had at least one observation. */
struct wg_belief wg_gaussian_predict(const struct wg_gaussian *process,
                                     const struct wg_feature_vector *point);
