/* The way that each simulated warp takes through the code. Long loops keep only some trips, which
 * then stand for the others. */
#pragma once

#include "model/simulation/unevenness.h"

/* One run through straight code. */
struct wg_stretch {
    uint32_t begin, end; /* Operations. */
    uint32_t trip;       /* Of its innermost loop in this warp, from 1; 0 outside loops. */
    float weight;        /* The runs that it stands for. */
    float chance;        /* From 0 to 1: a load misses if its share of misses is above this. */
};

struct wg_paths {
    struct wg_stretch *stretches;
    size_t stretch_count;
    uint32_t *firsts; /* By warp, and one more: where its stretches begin. */
    uint32_t blocks, block_warps;
};

/* The operations in an average run of the region, if no loop keeps more than `most_trips`. */
double wg_path_length(const struct wg_code_region *region, double most_trips);

/* `is_entered` is NULL, or marks the regions that the first warp runs however rare they are.
 * Release the result with wg_paths_clear. */
struct wg_paths wg_paths_create(const struct wg_code_tree *tree,
                                const struct wg_unevenness *unevenness, const bool *is_entered,
                                uint32_t blocks, uint32_t block_warps, double most_trips);
void wg_paths_clear(struct wg_paths *paths);
