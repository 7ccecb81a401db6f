/* What earlier work left in L2. */
#pragma once

#include "model/predict.h"

struct wg_l2_history {
    const struct wg_recent_span *extents;
    size_t count;
    struct wg_l2_history_span {
        double own_bytes;   /* Of the extent's operation, less what later ones touched again. */
        double later_bytes; /* Of those later operations. */
    } * spans;
};

/* The caller frees `spans`. */
struct wg_l2_history wg_l2_history_create(const struct wg_recent_span *extents, size_t count);

/* The latest extent that holds the address, or `count`. */
size_t wg_l2_history_find(const struct wg_l2_history *history, uint64_t address);

/* The bytes used between an extent's operation touching an address and the start of the launch.
 * Both are taken to sweep their data in the same order; `progress` runs from 0 to 1. */
double wg_l2_history_distance(const struct wg_l2_history *history, size_t extent, double progress);
