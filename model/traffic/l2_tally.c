#include "model/traffic/l2_tally.h"

#include <math.h>

#include "base/memory.h"

struct wg_l2_tally *wg_l2_tallies_create(const struct wg_trace *trace,
                                         const struct wg_site_usage *sites)
{
    struct wg_l2_tally *tallies = wg_allocate(trace->site_count, sizeof *tallies);
    WG_AUTO_FREE struct {
        double line_accesses, words;
    } *seen = wg_allocate(trace->site_count, sizeof *seen);
    for (size_t i = 0; i < trace->line_access_count; i++) {
        seen[trace->line_accesses[i].site].line_accesses++;
        seen[trace->line_accesses[i].site].words +=
            __builtin_popcount(trace->line_accesses[i].words);
    }
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        double words = fmax(1, site->lines * seen[i].words / fmax(1, seen[i].line_accesses));
        if (site->access == WG_ACCESS_STORE)
            tallies[i].word_bytes =
                site->width_bytes >= 4 ? 4 : fmax(1, site->lanes * site->width_bytes / words);
        else if (site->access != WG_ACCESS_ATOMIC && site->sectors > 0)
            tallies[i].l1_hit_share = fmax(0, 1 - sites[i].flow.l2_read_sectors / site->sectors);
    }
    return tallies;
}

/* Of the sectors that all stores touch, those that L1 does not join with others. */
static double unjoined_share(const struct wg_trace *trace, const struct wg_site_usage *sites)
{
    double written = 0, stored = 0;
    for (size_t i = 0; i < trace->site_count; i++) {
        written += sites[i].flow.l2_write_sectors;
        stored += trace->sites[i].access == WG_ACCESS_STORE ? trace->sites[i].sectors : 0;
    }
    return written / fmax(1, stored);
}

/* The line sample has every store, but those that L1 joined reach L2 as one. */
static void discount_joined(const struct wg_site *site, double all_unjoined, struct wg_flow *flow)
{
    double sectors = site->sectors, spare = sectors - site->ideal_sectors;
    double unjoined = fmin(1, flow->l2_write_sectors / fmax(1, sectors));
    flow->l2_write_shared_lines *= unjoined;
    flow->l2_write_again_lines *= unjoined * all_unjoined;
    flow->l2_write_crowd *= unjoined;
    flow->l2_write_waiting_lines *= all_unjoined * all_unjoined;
    if (site->access == WG_ACCESS_STORE && spare > 0)
        flow->dram_split_near *= fmax(0, 1 - (1 - unjoined) * sectors / spare);
}

void wg_l2_tallies_scale_up(const struct wg_trace *trace, const struct wg_l2_tally *tallies,
                            struct wg_site_usage *sites)
{
    double unjoined = unjoined_share(trace, sites);
    /* A few line accesses may be those of a few hot lines, which the exact total says nothing
     * about. */
    double largest_factor = ldexp(4, (int)trace->sample_level) * (1 + trace->unsampled_blocks);
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_l2_tally *tally = &tallies[i];
        const struct wg_site *site = &trace->sites[i];
        if (tally->line_accesses == 0)
            continue; /* Mostly it has few lines; wg_unsampled_bytes tells if it may not. */
        double factor = fmin(site->lines / tally->line_accesses, largest_factor);
        struct wg_flow *flow = &sites[i].flow;
        wg_flow_add(flow, &tally->flow, factor);
        discount_joined(site, unjoined, flow);
        double share = factor / fmax(site->lines, tally->line_accesses * factor);
        sites[i].dram_share = tally->waits * share;
        sites[i].far_share = tally->far_waits * share;
    }
}

double wg_unsampled_bytes(const struct wg_trace *trace)
{
    /* A sample misses three times the memory that one of its chunks stands for once in 20 launches.
     * An empty one may have overflowed, and so shows nothing. */
    double most_missed =
        trace->line_access_count ? ldexp(3 * WG_CHUNK_BYTES, (int)trace->sample_level) : INFINITY;
    WG_AUTO_FREE bool *is_sampled = wg_allocate(trace->site_count, sizeof *is_sampled);
    for (size_t i = 0; i < trace->line_access_count; i++)
        is_sampled[trace->line_accesses[i].site] = true;
    double bytes = 0, lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        if (is_sampled[i] || site->space != WG_SPACE_GLOBAL || site->lines == 0)
            continue;
        bytes += fmin((double)site->highest_address - (double)site->lowest_address,
                      (double)site->sectors * WG_SECTOR_BYTES);
        lowest = fmin(lowest, (double)site->lowest_address);
        highest = fmax(highest, (double)site->highest_address);
    }
    return fmax(0, fmin(fmin(bytes, highest - lowest), most_missed));
}
