/* The one pipe of an SM to L1 and shared memory, and its link to L2. Each serves in order. */
#pragma once

#include "model/simulation/warp.h"

enum { WG_QUEUED_WRITES = 8, WG_KNOWN_FILLS = 1024 };

struct wg_memory_pipe {
    struct wg_moment pipe_free, reads_free, writes_free, returns_free[WG_SCHEDULERS];
    struct wg_moment writes[WG_QUEUED_WRITES]; /* When the latest ones got the link. */
    uint32_t write_count;
    uint32_t rounds_ahead; /* As in wg_change. */
    struct wg_fill {
        uint32_t key; /* A hash of the block, the trip and the load. */
        struct wg_moment arrival;
    } fills[WG_KNOWN_FILLS];
};

/* Passes the warp's operation through. Returns the event of its start, and gives its result. */
uint32_t wg_memory_pipe_serve(struct wg_memory_pipe *pipe, struct wg_event_log *log,
                              struct wg_running_warp *warp, struct wg_moment issued,
                              struct wg_arrival *result);
