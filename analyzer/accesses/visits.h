/* The warp sample, indexed by site. */
#pragma once

#include "base/trace.h"

struct wg_visit {
    const struct wg_warp *warp;
    const struct wg_request *request;
};

struct wg_visits {
    const struct wg_warp **warps; /* By block and warp, each once. */
    size_t warp_count;
    /* A warp that does what most do, away from the edges of the grid. NULL if none was sampled. */
    const struct wg_warp *typical;
    struct wg_visit *items; /* By site, block, warp and order. */
    size_t *starts;         /* Per site, and one more: where its visits begin. */
};

/* Release the result with wg_visits_clear. It borrows from `trace`. */
struct wg_visits wg_visits_index(const struct wg_geometry *geometry, const struct wg_trace *trace);
void wg_visits_clear(struct wg_visits *visits);

/* The first request that one warp made at a site, or NULL. */
const struct wg_visit *wg_visits_first(const struct wg_visits *visits, size_t site, uint64_t block,
                                       uint32_t warp);

/* The i-th of `picks` indices that are spread over `count`, unevenly so as not to fall in step with
 * a period of the kernel. `picks` is at most `count`. */
size_t wg_spread(size_t i, size_t picks, size_t count);
