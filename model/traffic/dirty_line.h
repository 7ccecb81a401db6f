/* What has been written to one line of L2, and what it costs to get that to DRAM. */
#pragma once

#include "model/traffic/usage.h"

struct wg_dirty_line {
    double share;    /* The chance that the words reach DRAM, and are not written again first. */
    double bytes;    /* Stored, counting each store. Narrow ones may leave parts of a word out. */
    double began;    /* In trips to memory. */
    double lateness; /* From 0, if the other line of its chunk was begun with it, to 1. */
    struct wg_write {
        uint64_t warp; /* As wg_line_access_warp gives it. */
        double rounds;
    } latest[WG_LINE_BYTES / WG_SECTOR_BYTES]; /* Of each sector. */
    uint64_t writer;                           /* The latest warp. */
    uint32_t words;
    uint32_t stored_words; /* All but those that atomics added to. */
    uint32_t site;
    uint8_t split_near, split_far;     /* Masks of sectors; see wg_flow. */
    uint8_t near_writers, far_writers; /* After the first. */
    bool is_written_again;             /* By the same warp. */
    bool is_paired; /* Written at about the same time as the other line of its chunk. */
};

/* What L2 holds of the line, apart from what was written. */
struct wg_clean_line {
    double present[2]; /* The chance that each fetch is there. */
    double fill_share; /* The chance that the latest fill went to DRAM. */
    bool was_read;
};

static inline uint64_t wg_line_access_warp(const struct wg_line_access *line_access)
{
    return line_access->block * WG_LANES + line_access->thread / WG_LANES;
}

/* `word_bytes` is how much of each touched word the site stores; 0 for an atomic. `rounds` is the
 * time, in trips to memory. */
void wg_dirty_line_add(struct wg_dirty_line *line, const struct wg_line_access *line_access,
                       double word_bytes, double rounds);

/* Adds the cost of the write-back to `flow`. */
void wg_dirty_line_cost(const struct wg_dirty_line *line, const struct wg_clean_line *clean,
                        struct wg_flow *flow);
