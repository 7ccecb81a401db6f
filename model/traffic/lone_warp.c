#include "model/traffic/lone_warp.h"

#include <math.h>

#include "base/memory.h"
#include "model/traffic/coalescing.h"
#include "model/traffic/recency.h"

enum { FEWEST_REQUESTS = 4, TAIL_PARTS = 4 };

struct tally {
    double requests, lanes, waits, missed_lines, missed_sectors;
};

static const struct wg_warp *longest_sampled(const struct wg_trace *trace)
{
    const struct wg_warp *longest = trace->warps;
    for (const struct wg_warp *warp = trace->warps; warp < trace->warps + trace->warp_count; warp++)
        if (warp->run != WG_NEIGHBOUR_RUN && warp->total_requests > longest->total_requests)
            longest = warp;
    return longest;
}

/* Only sectors that the warp has not used before miss. Counts the last part of its requests. */
static void replay_tail(const struct wg_trace *trace, const struct wg_warp *warp,
                        struct tally *tallies)
{
    size_t most_lines = (size_t)warp->request_count * WG_LANES;
    struct wg_recency index = wg_recency_create(0, most_lines);
    WG_AUTO_FREE uint8_t *held = wg_allocate(most_lines, sizeof *held);
    for (uint32_t i = 0; i < warp->request_count; i++) {
        const struct wg_request *request = &trace->requests[warp->first_request + i];
        if (trace->sites[request->site].space != WG_SPACE_GLOBAL || request->order != i)
            continue;
        struct wg_coalescing coalescing;
        wg_coalesce_request(trace, request, &coalescing);
        double lines = 0, sectors = 0;
        for (uint32_t j = 0; j < coalescing.line_count; j++) {
            uint8_t *line = &held[wg_recency_entry(&index, coalescing.lines[j].line)];
            uint32_t missing = wg_words_sectors(coalescing.lines[j].words) & ~*line;
            lines += missing != 0;
            sectors += __builtin_popcount(missing);
            *line |= missing;
        }
        if (i < warp->request_count - warp->request_count / TAIL_PARTS)
            continue;
        struct tally *tally = &tallies[request->site];
        tally->requests++;
        tally->lanes += __builtin_popcount(request->mask);
        tally->waits += lines > 0;
        tally->missed_lines += lines;
        tally->missed_sectors += sectors;
    }
    wg_recency_destroy(&index);
}

static void thin_out(const struct wg_site *site, struct tally tally, struct wg_site_usage *usage)
{
    double requests = (double)site->requests;
    double share = fmin(1, tally.lanes / tally.requests / ((double)site->lanes / requests));
    struct wg_flow whole = usage->flow;
    usage->flow = (struct wg_flow){0};
    wg_flow_add(&usage->flow, &whole, share);
    usage->destinations = fmax(1, usage->destinations * share);
    if (site->access != WG_ACCESS_LOAD || usage->bypasses_l1 || usage->is_spoiled)
        return;
    double l2_share = fmin(usage->l2_share, tally.waits / tally.requests);
    usage->dram_share = fmin(usage->dram_share, l2_share);
    usage->l2_share = l2_share;
    usage->flow.l2_read_lines =
        fmin(usage->flow.l2_read_lines, requests * tally.missed_lines / tally.requests);
    usage->flow.l2_read_sectors =
        fmin(usage->flow.l2_read_sectors, requests * tally.missed_sectors / tally.requests);
}

struct wg_site_usage *wg_lone_warp_usage(const struct wg_trace *trace,
                                         const struct wg_site_usage *sites)
{
    struct wg_site_usage *own = wg_duplicate(sites, trace->site_count, sizeof *sites);
    WG_AUTO_FREE struct tally *tallies = wg_allocate(trace->site_count, sizeof *tallies);
    if (trace->warp_count > 0)
        replay_tail(trace, longest_sampled(trace), tallies);
    for (size_t i = 0; i < trace->site_count; i++)
        if (tallies[i].requests >= FEWEST_REQUESTS && trace->sites[i].lanes > 0)
            thin_out(&trace->sites[i], tallies[i], &own[i]);
    return own;
}
