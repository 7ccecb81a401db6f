/* How unevenly the work falls on the simulated warps. The warp sample shows that, and the exact
 * counts say how much work there is. */
#pragma once

#include "model/simulation/regions.h"
#include "model/simulation/share.h"

struct wg_unevenness {
    /* By warp, then site: how often the warp runs it over the mean. */
    float *factors;
    bool *is_known;  /* By site. */
    double *growths; /* By site: how its factor rises for each further request of a long warp. */
    size_t site_count;
    double longest_requests; /* Of the busiest of these warps. */
    uint32_t longest_warp;
};

/* For the first `blocks` blocks of the SM's share. */
struct wg_unevenness wg_unevenness_create(const struct wg_trace *trace,
                                          const struct wg_sm_share *share, uint32_t blocks);
void wg_unevenness_clear(struct wg_unevenness *unevenness);
