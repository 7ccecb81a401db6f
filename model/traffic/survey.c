/* How the warps of a block differ: in where they go, and in how often. */
#include <math.h>

#include "base/memory.h"
#include "model/traffic/usage.h"

enum {
    DESTINATION_BYTES = 512, /* Neighbouring lines this close share a DRAM page and so a latency. */
    MOST_BLOCKS = 24,
    DESTINATION_SLOTS = 2048, /* Twice the lanes of a block. */
};

struct site_survey {
    double requests, critical_requests; /* The second as if every warp were the busiest. */
    double first_requests, warp_destinations, blocks, block_destinations;
    uint32_t in_warp, most_in_block;
    const struct wg_request *firsts[WG_LANES]; /* Each warp's first request of the site. */
    uint32_t first_count;
};

struct destination_set {
    uint64_t destinations[DESTINATION_SLOTS];
    uint32_t marks[DESTINATION_SLOTS], mark;
};

static uint32_t count_destinations(const struct wg_trace *trace,
                                   const struct wg_request *const *requests, uint32_t count,
                                   struct destination_set *set)
{
    uint32_t distinct = 0;
    set->mark++;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t mask = requests[i]->mask; mask; mask &= mask - 1) {
            uint64_t destination =
                wg_request_address(trace, requests[i], __builtin_ctz(mask)) / DESTINATION_BYTES;
            size_t at = (destination * 0x9e3779b97f4a7c15ULL >> 40) % DESTINATION_SLOTS;
            while (set->marks[at] == set->mark && set->destinations[at] != destination)
                at = (at + 1) % DESTINATION_SLOTS;
            distinct += set->marks[at] != set->mark;
            set->marks[at] = set->mark;
            set->destinations[at] = destination;
        }
    }
    return distinct;
}

static void survey_warp(const struct wg_trace *trace, const struct wg_warp *warp,
                        struct site_survey *surveys)
{
    const struct wg_request *requests = trace->requests + warp->first_request;
    uint32_t kept = 0;
    for (; kept < warp->request_count && requests[kept].order == kept; kept++) {
        struct site_survey *survey = &surveys[requests[kept].site];
        if (survey->in_warp++ == 0 && survey->first_count < WG_LANES)
            survey->firsts[survey->first_count++] = &requests[kept];
    }
    /* A warp that was cut short is taken to go on as it began. */
    double stretch = kept ? fmax(1, (double)warp->total_requests / kept) : 1;
    for (uint32_t i = 0; i < kept; i++) {
        struct site_survey *survey = &surveys[requests[i].site];
        uint32_t total =
            survey->in_warp > 1 ? fmin(survey->in_warp * stretch, UINT32_MAX) : survey->in_warp;
        survey->requests += total;
        survey->most_in_block = total > survey->most_in_block ? total : survey->most_in_block;
        survey->in_warp = 0;
    }
}

static void close_block(const struct wg_trace *trace, uint32_t warps, struct site_survey *survey,
                        struct destination_set *set)
{
    enum { BLOCKS_FOR_DESTINATIONS = 4 };
    if (survey->first_count > 0 && survey->blocks < BLOCKS_FOR_DESTINATIONS) {
        survey->blocks++;
        survey->block_destinations +=
            count_destinations(trace, survey->firsts, survey->first_count, set);
        survey->first_requests += survey->first_count;
        for (uint32_t i = 0; i < survey->first_count; i++)
            survey->warp_destinations += count_destinations(trace, &survey->firsts[i], 1, set);
    }
    survey->critical_requests += (double)survey->most_in_block * warps;
    survey->first_count = survey->most_in_block = 0;
}

void wg_survey_blocks(const struct wg_trace *trace, struct wg_site_usage *sites)
{
    WG_AUTO_FREE struct site_survey *surveys = wg_allocate(trace->site_count, sizeof *surveys);
    WG_AUTO_FREE struct destination_set *set = wg_allocate(1, sizeof *set);
    size_t end = 0;
    for (size_t blocks = 0, begin = 0; blocks < MOST_BLOCKS && begin < trace->warp_count;
         blocks++, begin = end) {
        for (; end < trace->warp_count && trace->warps[end].block == trace->warps[begin].block;
             end++)
            survey_warp(trace, &trace->warps[end], surveys);
        for (size_t i = 0; i < trace->site_count; i++)
            close_block(trace, end - begin, &surveys[i], set);
    }
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct site_survey *survey = &surveys[i];
        bool seen = survey->blocks > 0;
        sites[i].destinations = seen ? survey->warp_destinations / survey->first_requests : 1;
        sites[i].destination_warps =
            seen ? survey->warp_destinations / survey->block_destinations : 1;
        sites[i].critical_factor = seen ? survey->critical_requests / survey->requests : 1;
    }
}
