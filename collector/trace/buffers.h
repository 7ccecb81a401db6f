/* What the device patch and the host share: where one traced launch writes. */
#pragma once

#include "collector/spool/sampling.h"

enum {
    WG_MAX_CAPTURES = 32,    /* Classes traced in one launch of a graph. */
    WG_MAX_OCCURRENCES = 64, /* Nodes of one shape that can be told apart in such a launch. */
    WG_BLOCK_SLOTS = 4 * WG_MAX_SAMPLED_BLOCKS,
    WG_ORDER_SLOTS = 1 << 19,
    WG_LINE_SAMPLE_CAPACITY = 32 * WG_LINE_SAMPLE_BUDGET,
    WG_SAMPLE_LEVELS = 32,
    WG_DIRECT_LAUNCH = -1,
};

/* Of a site, on some of the SMs. The patch updates each group with one instruction. */
enum wg_sum { WG_SUM_REQUESTS, WG_SUM_LANES, WG_SUM_SECTORS, WG_SUM_IDEAL, WG_SUM_LINES, WG_SUMS };
enum wg_peak { WG_PEAK_WARP_REQUESTS, WG_PEAK_ADDRESS, WG_PEAK_INVERTED_ADDRESS, WG_PEAKS };

struct wg_tally {
    unsigned long long sums[WG_SUMS], peaks[WG_PEAKS];
};

/* Instructions are 16 bytes apart, so a site's key is its pc with the space in the low bits. */
struct wg_site_slot {
    unsigned long long key;
    uint32_t late_examples[2]; /* By wg_block_slot.is_always_kept. */
    uint16_t access, width_bytes;
};

struct wg_block_slot {
    uint64_t block_plus_one;
    uint32_t first_warp;
    uint16_t request_cap;
    uint16_t is_always_kept; /* Others may be trimmed away, and their late examples with them. */
};

struct wg_progress {
    uint32_t sample_level;
    uint32_t apart[31]; /* The level is read often, and the counters are written often. */
    uint32_t requests, lists, line_accesses, sites_overflowed;
    uint32_t accesses_at_level[WG_SAMPLE_LEVELS];
    unsigned long long grids_plus_one[WG_MAX_OCCURRENCES];
};

struct wg_trace_buffers {
    uint64_t pc, code_bytes;
    uint32_t grid[3], block[3];
    uint64_t window_start, window_blocks; /* Other blocks end at their first access. */
    int32_t occurrence; /* Which node of this shape and module, or WG_DIRECT_LAUNCH. */
    uint32_t warps_per_block, site_slots, tally_copies, request_capacity;

    struct wg_progress *progress;
    struct wg_block_slot *blocks;
    struct wg_site_slot *sites;
    struct wg_tally *tallies;
    uint32_t *sampled_orders;
    unsigned long long *orders; /* A count of requests, below the number of wraps. */
    struct wg_raw_request *requests;
    struct wg_lane_offsets *lists;
    struct wg_line_access *line_accesses;
};

/* The callback data of a patched launch, which may also be NULL. */
struct wg_callback_data {
    uint64_t count;
    struct wg_trace_buffers buffers[WG_MAX_CAPTURES];
};

WG_HOST_DEVICE static inline uint32_t wg_home_slot(uint64_t block)
{
    return (wg_mix32((uint32_t)block) >> 16) % WG_BLOCK_SLOTS;
}
