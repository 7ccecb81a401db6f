/* A recorded kernel in a form that does not depend on its block shape, for retile.h. That needs
 * every address to be affine in the thread's place in the whole grid. */
#pragma once

#include "analyzer/kernel_analysis.h"

struct wg_tiling {
    struct wg_geometry geometry;
    uint64_t extent[WG_DIMENSIONS]; /* Threads of the whole grid. */
    /* The code does not index by blockIdx * blockDim + threadIdx here, so blocks keep their size.
     */
    bool is_fixed[WG_DIMENSIONS];
    struct wg_steps *steps; /* Per site. */
    /* The typical warp's requests, with `base` as thread 0 of block 0 would make them. */
    struct wg_request *requests;
    uint32_t request_count, total_requests;
};

/* NULL if the threads cannot be re-tiled. `trace` is the analysis's, or a variant of it in which
 * data has moved; `walks` is for that trace. */
struct wg_tiling *wg_tiling_create(const struct wg_kernel_analysis *analysis,
                                   const struct wg_trace *trace,
                                   const struct wg_request_index *by_site,
                                   const struct wg_walk *walks);
void wg_tiling_destroy(struct wg_tiling *tiling); /* Accepts NULL. */

/* Whether a launch could have this shape, with no whole axis of it idle. */
bool wg_tiling_allows(const struct wg_tiling *tiling, const uint32_t block[WG_DIMENSIONS]);
