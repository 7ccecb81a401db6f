#include "model/traffic/block_reuse.h"

#include <math.h>

#include "base/memory.h"
#include "model/traffic/access_order.h"
#include "model/traffic/coalescing.h"
#include "model/traffic/l1_sharing.h"
#include "model/traffic/recency.h"

enum {
    FEWEST_ACCESSES = 32, /* Of a site, for its estimate to count. */
    WINDOW_STEPS = 8,     /* In an octave, of the search for the window that fills L1. */
};

struct held_line {
    uint32_t sectors, filled_order;
};

/* An access of the line sample, and how many requests of a warp ago its block last used the line.
 */
struct line_use {
    const struct wg_line_access *access;
    uint32_t line; /* Numbers the pairs of a block and a line. */
    float gap;
};

struct tally {
    double accesses, sectors, misses, waits;
};

/* In order of time. The caller frees the result. */
static struct line_use *find_uses(const struct wg_cache_sim *sim)
{
    const struct wg_trace *trace = sim->kernel->trace;
    size_t count = trace->line_access_count;
    WG_AUTO_FREE struct wg_timed_access *events = wg_order_line_accesses(sim);
    WG_AUTO_FREE uint32_t *used_until = wg_allocate(count, sizeof *used_until);
    struct line_use *uses = wg_allocate(count, sizeof *uses);
    struct wg_recency index = wg_recency_create(0, count);
    for (size_t i = 0; i < count; i++) {
        const struct wg_line_access *access = &trace->line_accesses[events[i].line_access];
        uint32_t line = wg_recency_entry(&index, access->line ^ access->block << 40);
        uint32_t until = access->order + 1;
        uses[i] = (struct line_use){
            access, line, used_until[line] ? (float)(until - used_until[line]) : INFINITY};
        used_until[line] = until;
    }
    wg_recency_destroy(&index);
    return uses;
}

/* Denning's working set: the bytes that an SM's blocks use while each warp makes `window` requests.
 * Every use keeps its line in the set until the next, or for the whole window. */
static double working_set_bytes(const struct wg_cache_sim *sim, const struct wg_site_usage *sites,
                                const struct line_use *uses, double window)
{
    const struct wg_trace *trace = sim->kernel->trace;
    const struct wg_geometry *geometry = &sim->kernel->geometry;
    double held = 0, global_lines = 0, local_lines = 0;
    for (size_t i = 0; i < trace->line_access_count; i++)
        held += uses[i].gap < window ? uses[i].gap : window;
    held = trace->line_access_count ? held / (double)trace->line_access_count : window;
    for (size_t i = 0; i < trace->site_count; i++)
        if (trace->sites[i].space == WG_SPACE_GLOBAL)
            global_lines += (double)trace->sites[i].lines;
        else
            local_lines += sites[i].flow.l2_read_lines + sites[i].flow.l2_write_lines;
    double blocks = (double)wg_geometry_blocks(geometry);
    double bytes_per_line = WG_LINE_BYTES / (blocks * sim->warp_requests);
    double frames = (double)wg_geometry_threads(geometry) * geometry->local_bytes;
    return (global_lines * held * bytes_per_line +
            fmin(frames, local_lines * window * bytes_per_line)) *
           fmin(sim->resident_blocks, ceil(blocks / sim->device->sm_count));
}

/* How many of a warp's requests a line outlasts in L1: the window whose working set fills it. */
static double lasting_requests(const struct wg_cache_sim *sim, const struct wg_site_usage *sites,
                               const struct line_use *uses, double l1_bytes)
{
    if (wg_trace_footprint_bytes(sim->kernel->trace, 0, UINT64_MAX) < l1_bytes)
        return INFINITY;
    double window = 0x1p-4;
    for (int step = 16 * WINDOW_STEPS; step > 0; step /= 2) {
        double longer = window * exp2((double)step / WINDOW_STEPS);
        if (working_set_bytes(sim, sites, uses, longer) < l1_bytes)
            window = longer;
    }
    return window;
}

static void replay(const struct line_use *uses, size_t count, double lasting,
                   uint32_t turn_requests, struct tally *tallies)
{
    WG_AUTO_FREE struct held_line *lines = wg_allocate(count, sizeof *lines);
    for (const struct line_use *use = uses; use < uses + count; use++) {
        const struct wg_line_access *access = use->access;
        struct held_line *line = &lines[use->line];
        if (use->gap > lasting)
            line->sectors = 0;
        uint32_t wanted = wg_words_sectors(access->words), missing = wanted & ~line->sectors;
        struct tally *tally = &tallies[access->site];
        line->filled_order = missing ? access->order : line->filled_order;
        tally->accesses++;
        tally->sectors += __builtin_popcount(wanted);
        tally->misses += __builtin_popcount(missing);
        tally->waits += access->order - line->filled_order < turn_requests;
        line->sectors |= wanted;
    }
}

/* The sample may have nothing of a small table, which each SM fetches once. */
static struct tally tally_from_range(const struct wg_cache_sim *sim, const struct wg_site *site,
                                     double l1_bytes)
{
    double sms = fmin(sim->device->sm_count, (double)wg_geometry_blocks(&sim->kernel->geometry));
    double bytes = (double)site->highest_address - (double)site->lowest_address + WG_SECTOR_BYTES;
    double share =
        bytes < l1_bytes / 4 ? fmin(1, sms * bytes / WG_SECTOR_BYTES / (double)site->sectors) : 1;
    return (struct tally){1, 1, share, share};
}

/* The replay knows more of a site that it reached, so it yields only to a clear difference. */
static void credit(const struct wg_site *site, struct tally tally, struct wg_site_usage *usage)
{
    struct wg_flow *flow = &usage->flow;
    double miss_share = tally.misses / tally.sectors, wait_share = tally.waits / tally.accesses;
    double kept = miss_share * (double)site->sectors / flow->l2_read_sectors;
    if (!(kept < (usage->is_replayed ? 0.7 : 1)))
        return;
    flow->l2_read_sectors *= kept;
    flow->l2_read_lines *= kept;
    flow->l2_read_pairs *= kept;
    usage->l2_share = fmin(usage->l2_share, wait_share);
    usage->follows_others |= miss_share < 0.6 * wait_share;
}

void wg_credit_block_reuse(const struct wg_cache_sim *sim, uint32_t turn_requests,
                           struct wg_site_usage *sites)
{
    const struct wg_trace *trace = sim->kernel->trace;
    double l1_bytes = wg_l1_capacity_bytes(sim);
    WG_AUTO_FREE struct tally *tallies = wg_allocate(trace->site_count, sizeof *tallies);
    WG_AUTO_FREE struct line_use *uses = find_uses(sim);
    replay(uses, trace->line_access_count, lasting_requests(sim, sites, uses, l1_bytes),
           turn_requests, tallies);
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        if (site->space == WG_SPACE_GLOBAL && !wg_site_writes(site) && site->sectors > 0 &&
            !sites[i].bypasses_l1 && !sites[i].is_spoiled)
            credit(site,
                   tallies[i].accesses < FEWEST_ACCESSES ? tally_from_range(sim, site, l1_bytes)
                                                         : tallies[i],
                   &sites[i]);
    }
}
