/* Where the run's time went outside its kernels, and what of it could be saved. */
#pragma once

#include "db/profile.h"

/* The copies, memsets or waits of one kind that one call on the host made. */
struct wg_call_total {
    const struct wg_call_site *call;
    enum wg_operation_kind kind;
    uint64_t count, pageable_count;
    double bytes, total_us;
    uint64_t device_address; /* Of the first. */

    double pinning_us;            /* What pinned memory would save of the copies that are needed. */
    double repeated_us;           /* Of copies that were seen to change nothing. */
    double doubtful_us;           /* Of those that change nothing unless the host's data changed. */
    uint64_t needless_wait_count; /* Waits between two launches of one stream, */
    double needless_wait_us;      /* and what they cost. */
};

/* Pageable memory that copies start at, in one process. */
struct wg_host_buffer {
    uint64_t bytes; /* The most that a copy moves. */
    uint64_t copies;
    double moved_bytes, total_us;
    double expected_us;                  /* Of all its copies, by the calibration. */
    double saved_us, cost_us;            /* By pinning it, and of that. */
    uint64_t device_address;             /* Of its first copy. */
    const struct wg_call_site *calls[2]; /* The first in each direction, or NULL. */
};

struct wg_range_total {
    const char *name; /* Of an NVTX range. */
    uint64_t launches;
    double kernel_us, copy_us;
};

/* Between two graphs the GPU waits at least as long as between two launches, so a graph of one
 * short round saves little. */
enum { WG_FEWEST_GRAPH_NODES = 40 };

/* Launches that follow each other in one stream, with no copy to or from the host between. */
struct wg_chains {
    uint64_t launches, new_launches; /* The new ones repeat no earlier launch. */
    /* What graphs would save: between launches with no wait, and between the others once their
     * waits are gone. */
    double saved_us, saved_after_waits_us;
    double building_us; /* What those graphs would cost to make. */
    double gaps_us;     /* As recorded. */
};

/* Without a wall time in the profile, the three times are NAN. */
struct wg_run_time {
    double wall_us, copy_us, idle_us; /* Memsets count as copies. */
    struct wg_call_total *calls;      /* By time. */
    size_t call_count;
    struct wg_range_total *ranges; /* By time. */
    size_t range_count;
    struct wg_host_buffer *buffers;
    size_t buffer_count;
    struct wg_chains chains; /* The long ones. */
    const struct wg_class *most_chained;
};
