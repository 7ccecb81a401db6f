/* Small tools for lanes, threads and addresses. */
#pragma once

#include <math.h>

#include "base/trace.h"

enum { WG_DIMENSIONS = 3 };

/* Sets `lane` to each active lane of `mask` in turn. */
#define WG_EACH_LANE(lane, mask)                                                                   \
    for (uint32_t wg_rest = (mask), lane; wg_rest && ((lane) = __builtin_ctz(wg_rest), true);      \
         wg_rest &= wg_rest - 1)

struct wg_dim3 {
    int64_t at[WG_DIMENSIONS];
};

/* The coordinates of a linear thread or block index. No extent may be 0. */
static inline struct wg_dim3 wg_dim3_of(uint64_t index, const uint32_t extent[WG_DIMENSIONS])
{
    return (struct wg_dim3){{(int64_t)(index % extent[0]), (int64_t)(index / extent[0] % extent[1]),
                             (int64_t)(index / extent[0] / extent[1])}};
}

static inline uint64_t wg_index_of(struct wg_dim3 point, const uint32_t extent[WG_DIMENSIONS])
{
    return (uint64_t)point.at[0] +
           extent[0] * ((uint64_t)point.at[1] + extent[1] * (uint64_t)point.at[2]);
}

/* The remainder that is never negative, and its quotient. `divisor` must be positive. */
static inline int64_t wg_modulo(int64_t value, int64_t divisor)
{
    int64_t rest = value % divisor;
    return rest < 0 ? rest + divisor : rest;
}

static inline int64_t wg_floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static inline uint64_t wg_round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* Rounds up, and cuts off what a corrupt count would overflow. */
static inline uint64_t wg_scale(uint64_t count, double factor)
{
    return (uint64_t)fmin(ceil((double)count * factor), 0x1p62);
}

/* The distance from one address to another, cut off so that arithmetic on it cannot overflow. */
static inline int64_t wg_distance(uint64_t from, uint64_t to)
{
    const int64_t limit = 1LL << 48;
    int64_t bytes = (int64_t)(to - from);
    return bytes > limit ? limit : bytes < -limit ? -limit : bytes;
}

struct wg_lane_addresses {
    uint32_t mask;
    uint64_t lane[WG_LANES];
};

struct wg_lane_addresses wg_lanes_of(const struct wg_trace *trace,
                                     const struct wg_request *request);

/* The distinct addresses of the active lanes, rising. Returns how many. */
uint32_t wg_lanes_sort(const struct wg_lane_addresses *lanes, uint64_t sorted[WG_LANES]);
