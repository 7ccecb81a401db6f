/* The part of a launch that its busiest SM gets. */
#pragma once

#include <stdint.h>

struct wg_sm_share {
    double blocks;
    double grid_warps; /* Of the whole launch, before any coarsening. */
    uint32_t block_warps;
    uint32_t warp_slots, block_slots;  /* That the SM has for this kernel. */
    uint32_t coarsening, rounds_ahead; /* As in wg_change, but the first is at least 1. */
    double budget;                     /* About how many instructions to simulate. */
};

static inline uint32_t wg_share_resident(const struct wg_sm_share *share)
{
    uint32_t by_warps = share->warp_slots / share->block_warps;
    return by_warps < share->block_slots ? by_warps : share->block_slots;
}
