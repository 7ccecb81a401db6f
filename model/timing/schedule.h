/* The life of a block's slowest warp: the time that it issues, and the rounds that it waits. */
#pragma once

#include "model/timing/listing.h"
#include "model/traffic/usage.h"

/* Loads that are in flight together, so that the warp waits only once. */
struct wg_round {
    double count;                /* Per warp. */
    double l2_share, dram_share; /* The chance that it waits for L2 or beyond, and for DRAM. */
    double far_share;            /* And for the other partition of L2. */
    /* The slowest of n latencies grows with the logarithm of n. These are the logarithms of the
     * destinations that it waits for, and of those of all the block's warps over those of one. */
    double l2_spread, dram_spread, block_spread;
    double l1_cycles, l2_sectors; /* Its own, which pass one after another. */
    double covered_cycles;        /* Of useful work between its last load and the wait. */
    /* How much of the lag between the block's warps in this round is still there at the next
     * barrier or at the end. Over many rounds, lags largely cancel. */
    double skew;
};

struct wg_schedule {
    double issue_cycles; /* Stalls, and waits for anything but memory. */
    double barriers;
    struct wg_round *rounds;
    size_t round_count;
};

/* `warps` is the size of the grid. The caller frees `rounds`. */
struct wg_schedule wg_schedule_create(const struct wg_listing *listing,
                                      const struct wg_trace *trace,
                                      const struct wg_site_usage *sites,
                                      const struct wg_parameters *parameters, double warps);
