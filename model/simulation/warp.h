/* A warp in the simulated SM. */
#pragma once

#include "model/simulation/events.h"
#include "model/simulation/paths.h"

enum { WG_MOST_GROUPS = 16 };

/* When something that a warp may wait for is there, and what to blame for the wait. */
struct wg_arrival {
    struct wg_moment at;
    uint32_t step;
    enum wg_stall_cause cause;
};

struct wg_running_warp {
    struct wg_arrival ready; /* For its next operation. */
    const struct wg_operation *operation, *stretch_end;
    const struct wg_stretch *stretch, *path_end;
    double issued_at, unstalled_at;
    struct wg_arrival scoreboards[WG_NO_SCOREBOARD];
    struct wg_arrival uncommitted, groups[WG_MOST_GROUPS]; /* Of its asynchronous copies. */
    uint32_t group_count;
    struct wg_moment drained; /* Its stores have left the SM. */
    /* At a barrier: its step, when the warp would be ready otherwise, and another that waits. */
    uint32_t barrier_step;
    struct wg_arrival past_barrier;
    struct wg_running_warp *next_waiting;
    uint32_t block;
    uint32_t index, scheduler; /* In its block, and in the SM. */
    uint32_t load_draws;       /* Loads that follow each other to one line share their luck. */
    /* For loading ahead: its rounds of loads, and the slowest level that it has not waited for. */
    uint32_t rounds;
    enum wg_stall_cause owed_level;
    bool has_waited;
};
