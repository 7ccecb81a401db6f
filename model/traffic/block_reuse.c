#include "model/traffic/block_reuse.h"

#include <math.h>

#include "base/memory.h"
#include "model/traffic/access_order.h"
#include "model/traffic/coalescing.h"
#include "model/traffic/l1_sharing.h"
#include "model/traffic/recency.h"

enum { FEWEST_ACCESSES = 32 }; /* Of a site, for its estimate to count. */

struct held_line {
    uint32_t sectors, used_order, filled_order;
};

struct tally {
    double accesses, sectors, misses, waits;
};

/* How many of a warp's requests a line outlasts in L1, by the lines that pass through it. */
static double lasting_requests(const struct wg_cache_sim *sim, const struct wg_site_usage *sites,
                               double l1_bytes)
{
    const struct wg_trace *trace = sim->kernel->trace;
    double lines = 1, blocks = (double)wg_geometry_blocks(&sim->kernel->geometry);
    for (size_t i = 0; i < trace->site_count; i++)
        lines += sites[i].flow.l2_read_lines + sites[i].flow.l2_write_lines;
    double resident = fmin(sim->resident_blocks, ceil(blocks / sim->device->sm_count));
    if (wg_trace_footprint_bytes(trace, 0, UINT64_MAX) < l1_bytes)
        return INFINITY;
    return l1_bytes / (lines / blocks * resident * WG_LINE_BYTES) * sim->warp_requests;
}

static void replay(const struct wg_cache_sim *sim, double lasting, uint32_t turn_requests,
                   struct tally *tallies)
{
    const struct wg_trace *trace = sim->kernel->trace;
    WG_AUTO_FREE struct wg_timed_access *events = wg_order_line_accesses(sim);
    WG_AUTO_FREE struct held_line *lines = wg_allocate(trace->line_access_count, sizeof *lines);
    struct wg_recency index = wg_recency_create(0, trace->line_access_count);
    for (size_t i = 0; i < trace->line_access_count; i++) {
        const struct wg_line_access *access = &trace->line_accesses[events[i].line_access];
        struct held_line *line =
            &lines[wg_recency_entry(&index, access->line ^ access->block << 40)];
        if (access->order - line->used_order > lasting)
            line->sectors = 0;
        uint32_t wanted = wg_words_sectors(access->words), missing = wanted & ~line->sectors;
        struct tally *tally = &tallies[access->site];
        line->filled_order = missing ? access->order : line->filled_order;
        tally->accesses++;
        tally->sectors += __builtin_popcount(wanted);
        tally->misses += __builtin_popcount(missing);
        tally->waits += access->order - line->filled_order < turn_requests;
        line->sectors |= wanted;
        line->used_order = access->order;
    }
    wg_recency_destroy(&index);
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
    replay(sim, lasting_requests(sim, sites, l1_bytes), turn_requests, tallies);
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
