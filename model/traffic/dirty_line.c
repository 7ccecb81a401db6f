#include "model/traffic/dirty_line.h"

#include <math.h>

#include "model/traffic/coalescing.h"

static bool is_same_block(uint64_t warp, const struct wg_line_access *line_access)
{
    return warp / WG_LANES == line_access->block;
}

/* A sector is split if it is continued by another warp, or by the same one in a later round. */
static void note_sectors(struct wg_dirty_line *line, const struct wg_line_access *line_access,
                         double rounds)
{
    uint32_t begun = wg_words_sectors(line->words) & ~wg_words_whole_sectors(line->words);
    for (uint32_t left = wg_words_sectors(line_access->words); left; left &= left - 1) {
        struct wg_write *latest = &line->latest[__builtin_ctz(left)];
        uint32_t sector = begun & left & -left;
        if (!is_same_block(latest->warp, line_access))
            line->split_far |= sector;
        else if (latest->warp != wg_line_access_warp(line_access) || rounds - latest->rounds > 0.9)
            line->split_near |= sector;
        *latest = (struct wg_write){wg_line_access_warp(line_access), rounds};
    }
}

static void note_writer(struct wg_dirty_line *line, const struct wg_line_access *line_access)
{
    enum { MOST_FAR_WRITERS = 2 }; /* A line is fetched in two fetches. */
    if (!line->words || !(line_access->words & ~line->words))
        return;
    if (line->writer == wg_line_access_warp(line_access))
        line->is_written_again = true;
    else if (is_same_block(line->writer, line_access))
        line->near_writers = 1;
    else if (line->far_writers < MOST_FAR_WRITERS)
        line->far_writers++;
}

void wg_dirty_line_add(struct wg_dirty_line *line, const struct wg_line_access *line_access,
                       double word_bytes, double rounds)
{
    note_sectors(line, line_access, rounds);
    note_writer(line, line_access);
    line->writer = wg_line_access_warp(line_access);
    line->words |= line_access->words;
    line->stored_words |= word_bytes > 0 ? line_access->words : 0;
    line->bytes += word_bytes * __builtin_popcount(line_access->words);
}

static uint32_t whole_sectors(const struct wg_dirty_line *line)
{
    bool has_holes = line->bytes < 3.5 * __builtin_popcount(line->stored_words);
    return has_holes ? 0 : wg_words_whole_sectors(line->stored_words);
}

/* A sector that is written only in part, or added to, must be read before it can leave. */
static void cost_fills(const struct wg_dirty_line *line, const struct wg_clean_line *clean,
                       struct wg_flow *flow)
{
    uint32_t sectors = wg_words_sectors(line->words) & ~whole_sectors(line);
    int count = __builtin_popcount(sectors);
    double missed = 0;
    for (; sectors; sectors &= sectors - 1)
        missed += line->share * (1 - clean->present[__builtin_ctz(sectors) / 2]);
    if (missed == 0)
        return;
    flow->dram_read_bytes += missed * WG_SECTOR_BYTES;
    flow->dram_read_fetches += missed / fmin(count, 2);
    flow->dram_read_lone_fetches += count <= 2 && !line->is_paired ? missed / count : 0;
    flow->atomic_missed_sectors += line->words != line->stored_words ? missed : 0;
    if (line->is_written_again && !line->far_writers && line->stored_words)
        flow->l2_write_waiting_lines += missed / count;
}

static void cost_sharing(const struct wg_dirty_line *line, const struct wg_clean_line *clean,
                         struct wg_flow *flow)
{
    if (clean->was_read) {
        double fetched = line->share * clean->fill_share;
        flow->dram_contested_far += fetched * line->far_writers;
        flow->dram_contested_near += line->far_writers ? 0 : fetched * line->near_writers;
    } else {
        uint32_t whole = whole_sectors(line);
        flow->dram_split_far += line->share * __builtin_popcount(line->split_far & whole);
        flow->dram_split_near +=
            line->share * __builtin_popcount(line->split_near & ~line->split_far & whole);
    }
}

void wg_dirty_line_cost(const struct wg_dirty_line *line, const struct wg_clean_line *clean,
                        struct wg_flow *flow)
{
    enum { WORTHWHILE_SECTORS = 3 };
    double sectors = __builtin_popcount(wg_words_sectors(line->words));
    flow->dram_write_sectors += line->share * sectors;
    flow->dram_write_gaps += line->share * fmax(0, WORTHWHILE_SECTORS - sectors);
    flow->dram_write_lone_lines += line->share * !line->is_paired;
    if (line->split_near | line->split_far)
        flow->l2_write_late_lines += line->share * line->lateness;
    cost_sharing(line, clean, flow);
    cost_fills(line, clean, flow);
}
