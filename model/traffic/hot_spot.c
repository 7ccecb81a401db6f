/* Atomics and stores on one line wait for each other, however many SMs make them. */
#include <math.h>

#include "base/memory.h"
#include "model/traffic/coalescing.h"
#include "model/traffic/recency.h"
#include "model/traffic/usage.h"

enum {
    SLICE_BYTES = 512, /* So much contiguous memory shares an L2 slice. */
    MOST_REQUESTS = 4096,
};

struct spot {
    struct wg_hot_spot load;
    double float_passes[SLICE_BYTES / WG_LINE_BYTES];
    uint64_t last_block;
    uint32_t blocks;
    bool is_mean; /* Of the slices that a site's whole range of addresses covers. */
};

struct search {
    const struct wg_trace *trace;
    const struct wg_site_usage *sites;
    double *sampled; /* Per site. */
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

static bool is_atomic(const struct wg_trace *trace, const struct wg_request *request)
{
    const struct wg_site *site = &trace->sites[request->site];
    return site->access == WG_ACCESS_ATOMIC && site->space == WG_SPACE_GLOBAL;
}

static bool is_write(const struct wg_trace *trace, const struct wg_request *request)
{
    const struct wg_site *site = &trace->sites[request->site];
    return wg_site_writes(site) && site->space == WG_SPACE_GLOBAL;
}

/* A store takes one pass, unless L1 joins it with another. */
static double passes_of(const struct wg_site *site, const struct wg_site_usage *usage,
                        const struct wg_coalescing *coalescing)
{
    if (site->access == WG_ACCESS_STORE)
        return fmin(1, usage->flow.l2_write_sectors / fmax(1, (double)site->sectors));
    return 1 + (coalescing->most_lanes_on_one_address - 1.0) / coalescing->line_count;
}

static void add_line(const struct search *search, const struct wg_request *request,
                     const struct wg_coalescing *coalescing, struct wg_line_use use, double passes,
                     struct spot *spot)
{
    const struct wg_site *site = &search->trace->sites[request->site];
    int sectors = __builtin_popcount(wg_words_sectors(use.words)), pairs = (sectors + 1) / 2;
    if (site->access == WG_ACCESS_STORE) {
        spot->load.stored_pairs += passes * pairs;
        return;
    }
    spot->load.passes += passes;
    double *floats = &spot->float_passes[use.line % WG_COUNT(spot->float_passes)];
    *floats += search->sites[request->site].is_float_atomic ? passes : 0;
    spot->load.float_passes = fmax(spot->load.float_passes, *floats);
    spot->load.sectors +=
        passes * sectors * (wg_is_wide_atomic(coalescing, site->width_bytes) ? 2 : 1);
}

/* Whatever the sample misses, some slice in the range of an atomic gets at least the mean. */
static void add_request(struct search *search, const struct wg_request *request, uint64_t block)
{
    const struct wg_site *site = &search->trace->sites[request->site];
    struct wg_coalescing coalescing;
    wg_coalesce_request(search->trace, request, &coalescing);
    double passes = site->requests / search->sampled[request->site] *
                    passes_of(site, &search->sites[request->site], &coalescing);
    uint64_t first = site->lowest_address / SLICE_BYTES, last = site->highest_address / SLICE_BYTES;
    size_t mean = spot_at(search, ~first);
    search->spots[mean].is_mean = true;
    for (uint32_t i = 0; i < coalescing.line_count; i++) {
        uint64_t slice = coalescing.lines[i].line * WG_LINE_BYTES / SLICE_BYTES;
        size_t entry = spot_at(search, slice);
        struct spot *spot = &search->spots[entry];
        spot->blocks += spot->blocks == 0 || spot->last_block != block;
        spot->last_block = block;
        add_line(search, request, &coalescing, coalescing.lines[i], passes, spot);
        if (last > first && site->access == WG_ACCESS_ATOMIC)
            add_line(search, request, &coalescing, coalescing.lines[i],
                     passes / (double)(last - first + 1), &search->spots[mean]);
    }
}

/* Visits the writes of the first warps, up to the budget. Returns how many blocks made any. */
static uint32_t scan(struct search *search, bool only_count, size_t *requests)
{
    const struct wg_trace *trace = search->trace;
    uint32_t blocks = 0;
    uint64_t last_block = UINT64_MAX;
    *requests = 0;
    for (size_t w = 0; w < trace->warp_count; w++) {
        const struct wg_warp *warp = &trace->warps[w];
        for (uint32_t i = 0, taken = 0;
             i < warp->request_count && taken < MOST_REQUESTS / 64 && *requests < MOST_REQUESTS;
             i++) {
            const struct wg_request *request = &trace->requests[warp->first_request + i];
            if (!is_write(trace, request) || warp->run == WG_NEIGHBOUR_RUN)
                continue;
            taken++, ++*requests;
            blocks += warp->block != last_block;
            last_block = warp->block;
            if (only_count)
                search->sampled[request->site]++;
            else
                add_request(search, request, warp->block);
        }
    }
    return blocks;
}

static double heat_of(const struct wg_hot_spot *spot)
{
    return spot->passes + spot->sectors + spot->stored_pairs;
}

struct wg_hot_spot wg_find_hot_spot(const struct wg_trace *trace, const struct wg_site_usage *sites)
{
    WG_AUTO_FREE double *sampled = wg_allocate(trace->site_count, sizeof *sampled);
    struct search search = {.trace = trace, .sites = sites, .sampled = sampled};
    struct wg_hot_spot hottest = {0};
    size_t requests;
    uint32_t blocks = scan(&search, true, &requests);
    if (blocks < 2)
        return hottest;
    search.index = wg_recency_create(0, requests * (WG_LANES + 1));
    scan(&search, false, &requests);
    /* Only a place that most sampled blocks go to can be scaled to the whole grid. */
    for (size_t i = 0; i < search.spot_count; i++)
        if ((search.spots[i].is_mean || search.spots[i].blocks * 2 > blocks) &&
            heat_of(&search.spots[i].load) > heat_of(&hottest))
            hottest = search.spots[i].load;
    wg_recency_destroy(&search.index);
    free(search.spots);
    return hottest;
}

struct span {
    uint64_t begin, end;
};

/* Returns its new length. */
static double widen(struct span *span, const struct wg_trace *trace,
                    const struct wg_request *request)
{
    for (uint32_t mask = request->mask; mask; mask &= mask - 1) {
        uint64_t address = wg_request_address(trace, request, __builtin_ctz(mask));
        span->begin = span->end == 0 || address < span->begin ? address : span->begin;
        span->end = address >= span->end ? address + 1 : span->end;
    }
    return (double)(span->end - span->begin);
}

double wg_atomic_window_bytes(const struct wg_cache_sim *sim)
{
    const struct wg_trace *trace = sim->kernel->trace;
    WG_AUTO_FREE struct span *spans = wg_allocate(trace->site_count, sizeof *spans);
    double widest = 0;
    for (size_t w = 0, blocks = 0; w < trace->warp_count; w++) {
        const struct wg_warp *warp = &trace->warps[w];
        blocks += w == 0 || warp->block != warp[-1].block;
        if (warp->run != trace->warps[0].run || blocks > sim->resident_blocks + 1)
            break;
        for (uint32_t i = 0; i < warp->request_count; i++) {
            const struct wg_request *request = &trace->requests[warp->first_request + i];
            if (is_atomic(trace, request))
                widest = fmax(widest, widen(&spans[request->site], trace, request));
        }
    }
    return widest;
}
