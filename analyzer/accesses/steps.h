/* How far a site's address moves for one step along each axis of the launch. */
#pragma once

#include "analyzer/accesses/lanes.h"
#include "analyzer/accesses/request_index.h"
#include "analyzer/accesses/votes.h"

enum wg_axis {
    WG_THREAD_X,
    WG_THREAD_Y,
    WG_THREAD_Z,
    WG_BLOCK_X,
    WG_BLOCK_Y,
    WG_BLOCK_Z,
    WG_LOOP, /* From one execution by a thread to its next. */
    WG_AXES,
};

const char *wg_axis_name(enum wg_axis axis); /* Such as "threadIdx.y". */

/* In bytes. An axis along which no two sampled threads lie has a share of 0. */
struct wg_steps {
    struct wg_winner along[WG_AXES];
};

/* Whether enough of the sample agrees on a step for it to describe the site. */
static inline bool wg_is_steady(struct wg_winner step)
{
    return step.share >= 0.6;
}

/* The step if it is steady, or else 0. */
static inline int64_t wg_step_bytes(const struct wg_steps *steps, enum wg_axis axis)
{
    return wg_is_steady(steps->along[axis]) ? steps->along[axis].value : 0;
}

/* The first thread axis with more than one thread: the one that neighbouring lanes lie along. */
enum wg_axis wg_lane_axis(const struct wg_geometry *geometry);

struct wg_steps wg_steps_measure(const struct wg_geometry *geometry, const struct wg_trace *trace,
                                 const struct wg_request_index *by_site, size_t site);

/* What the steps add to an address for one thread of one block, modulo 2^64. */
uint64_t wg_steps_offset(const struct wg_steps *steps, struct wg_dim3 block, struct wg_dim3 thread);

/* The address that most lanes of a request imply for thread 0 of block 0. */
uint64_t wg_steps_constant(const struct wg_steps *steps, const struct wg_geometry *geometry,
                           const struct wg_trace *trace, struct wg_sampled_request sampled);
