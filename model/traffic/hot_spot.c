/* Atomics, stores and uncached loads on one line wait for each other, however many SMs make them.
 */
#include <math.h>

#include "base/memory.h"
#include "model/traffic/coalescing.h"
#include "model/traffic/recency.h"
#include "model/traffic/usage.h"

enum {
    SLICE_BYTES = 512, /* So much contiguous memory shares an L2 slice. */
    MOST_REQUESTS = 4096,
    FEWEST_PER_SITE = 64,
    PARTIAL_STORE_PAIRS = 2, /* The slice reads the sector, and then writes it. */
};

struct spot {
    struct wg_hot_spot load;
    double closing_passes;
    double float_passes[SLICE_BYTES / WG_LINE_BYTES];
    /* The sampled blocks that come here, and the most that run any one of its sites. */
    uint32_t blocks, candidates;
    uint64_t last_block;
    bool is_mean; /* Of the slices that a site's whole range of addresses covers. */
};

struct site_sample {
    double requests, due; /* In the warp sample, and the part of one that is yet to be taken. */
    double share;         /* Of those, the ones to look at. */
    uint32_t blocks;
    uint64_t last_block;
};

struct search {
    const struct wg_trace *trace;
    const struct wg_site_usage *sites;
    struct site_sample *samples;
    struct wg_recency index;
    struct spot *spots;
    size_t spot_count;
};

static size_t spot_at(struct search *search, uint64_t key)
{
    size_t entry = wg_recency_entry(&search->index, key);
    if (entry == search->spot_count)
        WG_APPEND(search->spots, search->spot_count);
    return entry;
}

static bool goes_to_slice(const struct search *search, size_t index)
{
    const struct wg_site *site = &search->trace->sites[index];
    return site->space == WG_SPACE_GLOBAL &&
           (wg_site_writes(site) || search->sites[index].bypasses_l1);
}

/* A store takes one pass, unless L1 joins it with another. */
static double passes_of(const struct wg_site *site, const struct wg_site_usage *usage,
                        const struct wg_coalescing *coalescing)
{
    if (site->access == WG_ACCESS_STORE)
        return fmin(1, usage->flow.l2_write_sectors / fmax(1, (double)site->sectors));
    if (site->access != WG_ACCESS_ATOMIC)
        return 1;
    return 1 + (coalescing->most_lanes_on_one_address - 1.0) / coalescing->line_count;
}

static void add_line(const struct search *search, uint32_t index,
                     const struct wg_coalescing *coalescing, struct wg_line_use use, double passes,
                     struct spot *spot)
{
    const struct wg_site *site = &search->trace->sites[index];
    const struct wg_site_usage *usage = &search->sites[index];
    int sectors = __builtin_popcount(wg_words_sectors(use.words)), pairs = (sectors + 1) / 2;
    if (site->access == WG_ACCESS_STORE) {
        double partial = usage->flow.l2_write_partial_lines / fmax(1, usage->flow.l2_write_lines);
        spot->load.stored_pairs += passes * fmax(pairs, partial * PARTIAL_STORE_PAIRS);
        return;
    }
    spot->load.passes += passes;
    if (site->access != WG_ACCESS_ATOMIC)
        return;
    spot->closing_passes += usage->closes_warp ? passes : 0;
    double *floats = &spot->float_passes[use.line % WG_COUNT(spot->float_passes)];
    *floats += usage->is_float_atomic ? passes : 0;
    spot->load.float_passes = fmax(spot->load.float_passes, *floats);
    spot->load.sectors +=
        passes * sectors * (wg_is_wide_atomic(coalescing, site->width_bytes) ? 2 : 1);
}

/* Whatever the sample misses, some slice in the range of a site gets at least the mean. */
static void add_request(struct search *search, uint32_t index,
                        const struct wg_coalescing *coalescing, double weight, uint64_t block)
{
    const struct wg_site *site = &search->trace->sites[index];
    double passes = weight * passes_of(site, &search->sites[index], coalescing);
    uint64_t first = site->lowest_address / SLICE_BYTES, last = site->highest_address / SLICE_BYTES;
    size_t mean = spot_at(search, ~first);
    search->spots[mean].is_mean = true;
    for (uint32_t i = 0; i < coalescing->line_count; i++) {
        struct wg_line_use use = coalescing->lines[i];
        size_t entry = spot_at(search, use.line * WG_LINE_BYTES / SLICE_BYTES);
        struct spot *spot = &search->spots[entry];
        spot->blocks += spot->blocks == 0 || spot->last_block != block;
        spot->last_block = block;
        spot->candidates = fmax(spot->candidates, search->samples[index].blocks);
        add_line(search, index, coalescing, use, passes, spot);
        if (site->highest_address > 0)
            add_line(search, index, coalescing, use, passes / (double)(last - first + 1),
                     &search->spots[mean]);
    }
}

/* Each site gets an even part of the budget. Returns the most requests that will be looked at. */
static size_t plan_samples(struct search *search)
{
    const struct wg_trace *trace = search->trace;
    size_t sites = 0, total = 0;
    for (const struct wg_warp *warp = trace->warps; warp < trace->warps + trace->warp_count;
         warp++) {
        for (uint32_t i = 0; i < warp->request_count && warp->run != WG_NEIGHBOUR_RUN; i++) {
            struct site_sample *sample =
                &search->samples[trace->requests[warp->first_request + i].site];
            sample->blocks += sample->blocks == 0 || sample->last_block != warp->block;
            sample->last_block = warp->block;
            sample->requests++;
        }
    }
    for (size_t i = 0; i < trace->site_count; i++)
        sites += goes_to_slice(search, i);
    for (size_t i = 0; i < trace->site_count; i++) {
        struct site_sample *sample = &search->samples[i];
        if (!goes_to_slice(search, i))
            continue;
        double taken = fmin(sample->requests, fmax(FEWEST_PER_SITE, MOST_REQUESTS / (double)sites));
        sample->share = taken / fmax(1, sample->requests);
        total += (size_t)taken + 2;
    }
    return total;
}

static void add_sampled(struct search *search, const struct wg_warp *warp)
{
    const struct wg_trace *trace = search->trace;
    for (uint32_t i = 0; i < warp->request_count && warp->run != WG_NEIGHBOUR_RUN; i++) {
        const struct wg_request *request = &trace->requests[warp->first_request + i];
        struct site_sample *sample = &search->samples[request->site];
        if ((sample->due += sample->share) < 1)
            continue;
        sample->due--;
        struct wg_coalescing coalescing;
        wg_coalesce_request(trace, request, &coalescing);
        add_request(search, request->site, &coalescing,
                    (double)trace->sites[request->site].requests / sample->requests / sample->share,
                    warp->block);
    }
}

/* A site that no sampled warp ran counts if all its accesses fall on one sector. */
static void add_unsampled(struct search *search, uint32_t index)
{
    const struct wg_site *site = &search->trace->sites[index];
    if (site->requests == 0 ||
        site->lowest_address / WG_SECTOR_BYTES != site->highest_address / WG_SECTOR_BYTES)
        return;
    struct wg_coalescing coalescing = {
        .lines = {{site->lowest_address / WG_LINE_BYTES, 1}},
        .line_count = 1,
        .most_lanes_on_one_address =
            site->lowest_address == site->highest_address ? site->lanes / site->requests : 1,
    };
    add_request(search, index, &coalescing, (double)site->requests, 0);
}

/* A place that most sampled blocks go to can be scaled to the whole grid. Of the many that a few go
 * to, the busiest is partly so by chance. */
static double certainty_of(const struct spot *spot)
{
    enum { BY_CHANCE = 2 };
    if (spot->is_mean || (spot->blocks > 1 && spot->blocks * 2 > spot->candidates))
        return 1;
    return fmax(0, 1 - (double)BY_CHANCE / spot->blocks);
}

static double heat_of(const struct wg_hot_spot *spot)
{
    return spot->passes + spot->sectors + spot->stored_pairs + spot->float_passes;
}

struct wg_hot_spot wg_find_hot_spot(const struct wg_trace *trace, const struct wg_site_usage *sites)
{
    WG_AUTO_FREE struct site_sample *samples = wg_allocate(trace->site_count, sizeof *samples);
    struct search search = {.trace = trace, .sites = sites, .samples = samples};
    search.index = wg_recency_create(0, plan_samples(&search) * (WG_LANES + 1));
    for (size_t i = 0; i < trace->warp_count; i++)
        add_sampled(&search, &trace->warps[i]);
    for (uint32_t i = 0; i < trace->site_count; i++)
        if (goes_to_slice(&search, i) && samples[i].requests == 0)
            add_unsampled(&search, i);
    struct wg_hot_spot hottest = {0};
    for (const struct spot *spot = search.spots; spot < search.spots + search.spot_count; spot++) {
        double share = certainty_of(spot);
        const struct wg_hot_spot *load = &spot->load;
        if (share * heat_of(load) > heat_of(&hottest))
            hottest = (struct wg_hot_spot){share * load->passes, share * load->sectors,
                                           share * load->stored_pairs, share * load->float_passes,
                                           spot->closing_passes / fmax(1, load->passes)};
    }
    wg_recency_destroy(&search.index);
    free(search.spots);
    return hottest;
}
