/* The warp sample, indexed by site. */
#pragma once

#include "base/trace.h"

struct wg_sampled_request {
    const struct wg_warp *warp;
    const struct wg_request *request;
};

struct wg_request_index {
    const struct wg_warp **warps; /* By block and warp, each once. */
    size_t warp_count;
    /* A warp that does what most do, away from the edges of the grid. NULL if none was sampled. */
    const struct wg_warp *typical;
    struct wg_sampled_request *items; /* By site, block, warp and order. */
    size_t *starts;                   /* Per site, and one more: where its requests begin. */
};

/* Release the result with wg_request_index_clear. It borrows from `trace`. */
struct wg_request_index wg_request_index_create(const struct wg_geometry *geometry,
                                                const struct wg_trace *trace);
void wg_request_index_clear(struct wg_request_index *by_site);

/* The first request that one warp made at a site, or NULL. */
const struct wg_sampled_request *wg_first_request(const struct wg_request_index *by_site,
                                                  size_t site, uint64_t block, uint32_t warp);

/* The i-th of `picks` indices that are spread over `count`, unevenly so as not to fall in step with
 * a period of the kernel. `picks` is at most `count`. */
size_t wg_spread(size_t i, size_t picks, size_t count);
