#include "analyzer/cures/variant.h"

#include <string.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"
#include "base/mix.h"
#include "model/traffic/coalescing.h"

void wg_variant_init(const struct wg_kernel *kernel, struct wg_variant *variant)
{
    size_t sites = kernel->trace->site_count;
    *variant = (struct wg_variant){
        .kernel = *kernel,
        .trace = wg_trace_copy(kernel->trace),
        .counts = wg_duplicate(kernel->counts, kernel->count_count, sizeof *kernel->counts),
        .history = wg_duplicate(kernel->history, kernel->history_count, sizeof *kernel->history),
        .staged_sites = wg_allocate(sites, sizeof(bool)),
        .moved_sites = wg_allocate(sites, sizeof(bool)),
        .list_capacity = kernel->trace->list_count,
    };
    variant->kernel.trace = &variant->trace;
    variant->kernel.counts = variant->counts;
    variant->kernel.history = variant->history;
    variant->kernel.change.staged_sites = variant->staged_sites;
}

void wg_variant_clear(struct wg_variant *variant)
{
    wg_trace_clear(&variant->trace);
    free(variant->counts);
    free(variant->history);
    free(variant->staged_sites);
    free(variant->moved_sites);
    *variant = (struct wg_variant){0};
}

/* Most requests repeat the offsets of one made shortly before. */
static uint32_t add_list(struct wg_variant *variant, const struct wg_lane_offsets *offsets)
{
    enum { LOOK_BACK = 8 };
    struct wg_trace *trace = &variant->trace;
    for (size_t back = 1; back <= LOOK_BACK && back <= trace->list_count; back++)
        if (memcmp(&trace->lists[trace->list_count - back], offsets, sizeof *offsets) == 0)
            return trace->list_count - back;
    if (trace->list_count == variant->list_capacity) {
        variant->list_capacity = 2 * variant->list_capacity + LOOK_BACK;
        struct wg_lane_offsets *lists = wg_allocate(variant->list_capacity, sizeof *lists);
        memcpy(lists, trace->lists, trace->list_count * sizeof *lists);
        free(trace->lists);
        trace->lists = lists;
    }
    trace->lists[trace->list_count] = *offsets;
    return trace->list_count++;
}

void wg_variant_encode(struct wg_variant *variant, const struct wg_lane_addresses *lanes,
                       struct wg_request *request)
{
    uint32_t first = __builtin_ctz(lanes->mask), others = lanes->mask & (lanes->mask - 1);
    uint32_t second = others ? (uint32_t)__builtin_ctz(others) : first;
    uint64_t base = lanes->lane[first];
    int64_t stride = others ? wg_distance(base, lanes->lane[second]) / (second - first) : 0;
    bool is_affine = true;
    WG_EACH_LANE (lane, others)
        is_affine &= lanes->lane[lane] == base + (lane - first) * (uint64_t)stride;
    request->mask = lanes->mask;
    request->base = is_affine ? base - first * (uint64_t)stride : base;
    request->stride = is_affine ? stride : 0;
    request->list = WG_AFFINE;
    if (is_affine)
        return;
    struct wg_lane_offsets offsets = {0};
    WG_EACH_LANE (lane, others)
        offsets.lane[lane] = (int64_t)(lanes->lane[lane] - base);
    request->list = add_list(variant, &offsets);
}

void wg_variant_move(struct wg_variant *variant, const size_t *sites, size_t site_count,
                     wg_move *move, const void *context)
{
    struct wg_trace *trace = &variant->trace;
    WG_AUTO_FREE bool *is_moving = wg_allocate(trace->site_count, sizeof *is_moving);
    for (size_t i = 0; i < site_count; i++) {
        is_moving[sites[i]] |= !variant->moved_sites[sites[i]];
        variant->moved_sites[sites[i]] = true;
    }
    for (size_t i = 0; i < trace->warp_count; i++) {
        const struct wg_warp *warp = &trace->warps[i];
        for (uint32_t k = 0; k < warp->request_count; k++) {
            struct wg_request *request = &trace->requests[warp->first_request + k];
            if (!is_moving[request->site])
                continue;
            struct wg_lane_addresses lanes = wg_lanes_of(trace, request);
            move(context, request->site, warp->warp, &lanes);
            wg_variant_encode(variant, &lanes, request);
        }
    }
    wg_variant_recount(variant, is_moving);
}

void wg_variant_recount(struct wg_variant *variant, const bool *sites)
{
    enum { ALWAYS_EXAMINED = 32, THEN_ONE_IN = 16 };
    struct wg_trace *trace = &variant->trace;
    WG_AUTO_FREE struct sum {
        double requests, lanes, sectors, ideal_sectors;
    } *sums = wg_allocate(trace->site_count, sizeof *sums);
    for (size_t i = 0; i < trace->request_count; i++) {
        const struct wg_request *request = &trace->requests[i];
        struct sum *sum = &sums[request->site];
        if (!sites[request->site] ||
            (sum->requests >= ALWAYS_EXAMINED && wg_mix32(i) > UINT32_MAX / THEN_ONE_IN))
            continue;
        struct wg_coalescing shape;
        wg_coalesce_request(trace, request, &shape);
        sum->requests++;
        sum->lanes += __builtin_popcount(request->mask);
        sum->sectors += shape.sectors;
        sum->ideal_sectors += shape.ideal_sectors;
    }
    for (size_t i = 0; i < trace->site_count; i++) {
        struct wg_site *site = &trace->sites[i];
        if (sums[i].ideal_sectors == 0)
            continue;
        /* In other warps, other lanes share an address, which changes even the ideal. */
        if (variant->is_retiled)
            site->ideal_sectors = wg_scale(site->lanes, sums[i].ideal_sectors / sums[i].lanes);
        /* The exact ideal total is the anchor, so that only the ratio comes from the sample. */
        site->sectors = wg_scale(site->ideal_sectors, sums[i].sectors / sums[i].ideal_sectors);
    }
}

void wg_variant_stage(struct wg_variant *variant, const size_t *sites, size_t site_count,
                      uint32_t tile_bytes)
{
    for (size_t i = 0; i < site_count; i++)
        variant->staged_sites[sites[i]] = true;
    variant->kernel.geometry.shared_bytes += tile_bytes;
    variant->kernel.geometry.carveout_bytes = 0; /* The driver would choose anew. */
}

void wg_variant_scale_grid(struct wg_variant *variant, double factor)
{
    struct wg_trace *trace = &variant->trace;
    uint32_t *grid = variant->kernel.geometry.grid;
    uint64_t blocks = wg_scale(wg_geometry_blocks(&variant->kernel.geometry), factor);
    grid[0] = (uint32_t)MIN(blocks, UINT32_MAX);
    grid[1] = grid[2] = 1;
    for (size_t i = 0; i < trace->line_access_count; i++)
        trace->line_accesses[i].block = wg_scale(trace->line_accesses[i].block, factor);
}

void wg_variant_scale_instructions(struct wg_variant *variant, double factor)
{
    for (size_t i = 0; i < variant->trace.site_count; i++)
        variant->trace.sites[i].requests = wg_scale(variant->trace.sites[i].requests, factor);
    for (size_t i = 0; i < variant->kernel.count_count; i++)
        variant->counts[i].warps = wg_scale(variant->counts[i].warps, factor);
}

void wg_variant_thin_site(struct wg_variant *variant, size_t index, double factor)
{
    struct wg_site *site = &variant->trace.sites[index];
    double all = 0;
    for (size_t i = 0; i < variant->trace.site_count; i++)
        all += (double)variant->trace.sites[i].requests;
    variant->trace.longest_warp_requests -=
        (uint32_t)(variant->trace.longest_warp_requests * (1 - 1 / factor) *
                   (double)site->requests / fmax(1, all));
    uint64_t *totals[] = {&site->requests, &site->lanes, &site->sectors, &site->ideal_sectors,
                          &site->lines};
    for (size_t i = 0; i < WG_COUNT(totals); i++)
        *totals[i] = wg_scale(*totals[i], 1 / factor);
    for (size_t i = 0; i < variant->kernel.count_count; i++)
        if (variant->counts[i].offset == site->offset)
            variant->counts[i].warps = wg_scale(variant->counts[i].warps, 1 / factor);
}

static int compare_line_accesses(const void *left, const void *right)
{
    const struct wg_line_access *a = left, *b = right;
    int order = WG_COMPARE(a->line, b->line);
    order = order ? order : WG_COMPARE(a->block, b->block);
    order = order ? order : WG_COMPARE(a->thread / WG_LANES, b->thread / WG_LANES);
    order = order ? order : WG_COMPARE(a->order, b->order);
    return order ? order : WG_COMPARE(a->site, b->site);
}

void wg_variant_sort_line_accesses(struct wg_variant *variant)
{
    qsort(variant->trace.line_accesses, variant->trace.line_access_count,
          sizeof *variant->trace.line_accesses, compare_line_accesses);
}
