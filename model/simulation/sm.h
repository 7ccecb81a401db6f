/* Simulates one SM, instruction by instruction, as its blocks pass through it. */
#pragma once

#include "model/simulation/events.h"
#include "model/simulation/paths.h"

struct wg_sm_work {
    const struct wg_operation *operations;
    size_t operation_count;
    const struct wg_paths *paths;
    uint32_t warp_slots, block_slots; /* Room for at least one block. */
    uint32_t rounds_ahead;            /* As in wg_change. */
};

struct wg_sm_run {
    struct wg_event_log log;
    uint32_t end;         /* The event of the last block's end. */
    double *block_starts; /* In cycles. */
};

/* The cycles that warps waited because of one step of the listing. */
struct wg_step_stalls {
    double cycles[WG_STALL_CAUSES];
};

/* Adds to `stalls`, which has an entry for each step or is NULL. Release the result with
 * wg_sm_run_clear. */
struct wg_sm_run wg_sm_simulate(const struct wg_sm_work *work, const struct wg_delays *cycles,
                                struct wg_step_stalls *stalls);
void wg_sm_run_clear(struct wg_sm_run *run);
