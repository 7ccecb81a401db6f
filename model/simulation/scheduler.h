/* One of the four warp schedulers of an SM, with its register banks and its arithmetic pipes. */
#pragma once

#include "model/simulation/memory_pipe.h"

enum { WG_MOST_WARPS = 256, WG_QUEUED_ACCESSES = 8 };

struct wg_scheduler {
    double next_time; /* When `next` can issue; infinite if no warp can. */
    struct wg_running_warp *next, *latest;
    bool has_yielded;
    struct wg_moment port_free, takes[WG_PIPE_COUNT]; /* When each pipe takes an instruction. */
    struct wg_moment other_fp32_free, special_free, address_free;
    struct wg_moment accesses[WG_QUEUED_ACCESSES]; /* When the latest ones left its queue. */
    uint32_t access_count;
    double banks_free[WG_REGISTER_BANKS];
    uint32_t warp_count;
    struct wg_running_warp *warps[WG_MOST_WARPS]; /* The oldest first. */
};

/* Sets `next` and `next_time`. Call it whenever one of its warps has changed. */
void wg_scheduler_choose(struct wg_scheduler *scheduler);

/* Issues the operation of `next`, and sets its scoreboards. Returns the event. */
uint32_t wg_scheduler_issue(struct wg_scheduler *scheduler, struct wg_memory_pipe *memory,
                            struct wg_event_log *log);

void wg_scheduler_remove(struct wg_scheduler *scheduler, const struct wg_running_warp *warp);
