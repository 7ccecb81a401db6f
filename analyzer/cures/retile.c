#include "analyzer/cures/retile.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/occupancy.h"

struct retiling {
    const struct wg_tiling *tiling;
    const struct wg_geometry *geometry; /* The new one. */
    struct wg_steps *steps;             /* Per site, for the new geometry. */
    struct wg_variant *variant;
};

static struct wg_geometry reshape(const struct wg_tiling *tiling, const uint32_t *block)
{
    struct wg_geometry geometry = tiling->geometry;
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        geometry.block[d] = block[d];
        geometry.grid[d] = (tiling->extent[d] + block[d] - 1) / block[d];
    }
    return geometry;
}

static struct wg_steps restep(const struct retiling *retiling, struct wg_steps steps)
{
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        uint32_t before = retiling->tiling->geometry.block[d], after = retiling->geometry->block[d];
        if (before == after)
            continue;
        int64_t bytes = wg_step_bytes(&steps, (before > 1 ? WG_THREAD_X : WG_BLOCK_X) + d);
        steps.along[WG_THREAD_X + d] = (struct wg_winner){bytes, 1};
        steps.along[WG_BLOCK_X + d] = (struct wg_winner){bytes * after, 1};
    }
    return steps;
}

/* Finds a thread of the recorded launch in the new one. */
static void relocate(const struct retiling *retiling, uint64_t *block, uint16_t *thread)
{
    const struct wg_geometry *before = &retiling->tiling->geometry, *after = retiling->geometry;
    struct wg_dim3 in_grid = wg_dim3_of(*block, before->grid);
    struct wg_dim3 in_block = wg_dim3_of(*thread, before->block);
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        int64_t coordinate = in_grid.at[d] * before->block[d] + in_block.at[d];
        in_grid.at[d] = MIN(coordinate / after->block[d], after->grid[d] - 1);
        in_block.at[d] = coordinate % after->block[d];
    }
    *block = wg_index_of(in_grid, after->grid);
    *thread = wg_index_of(in_block, after->block);
}

/* Returns the lanes that lie inside the recorded grid. */
static uint32_t place_lanes(const struct retiling *retiling, struct wg_dim3 block, uint32_t warp,
                            struct wg_dim3 threads[WG_LANES])
{
    const struct wg_geometry *geometry = retiling->geometry;
    uint32_t mask = 0;
    struct wg_dim3 thread = wg_dim3_of((uint64_t)warp * WG_LANES, geometry->block);
    for (uint32_t lane = 0; lane < WG_LANES; lane++) {
        bool is_inside = thread.at[2] < geometry->block[2];
        for (int d = 0; d < WG_DIMENSIONS; d++)
            is_inside &= (uint64_t)(block.at[d] * geometry->block[d] + thread.at[d]) <
                         retiling->tiling->extent[d];
        mask |= (uint32_t)is_inside << lane;
        threads[lane] = thread;
        for (int d = 0; ++thread.at[d] == geometry->block[d] && d + 1 < WG_DIMENSIONS; d++)
            thread.at[d] = 0;
    }
    return mask;
}

static void add_warp(const struct retiling *retiling, struct wg_warp warp)
{
    const struct wg_tiling *tiling = retiling->tiling;
    struct wg_trace *trace = &retiling->variant->trace;
    struct wg_dim3 block = wg_dim3_of(warp.block, retiling->geometry->grid), threads[WG_LANES];
    uint32_t inside = place_lanes(retiling, block, warp.warp, threads);
    warp.first_request = trace->request_count;
    for (uint32_t k = 0; k < tiling->request_count; k++) {
        struct wg_request request = tiling->requests[k];
        const struct wg_steps *steps = &retiling->steps[request.site];
        request.mask &= inside;
        request.order -= MIN(request.order, k - warp.request_count);
        if (request.mask == 0)
            continue;
        if (trace->sites[request.site].space == WG_SPACE_LOCAL) {
            request.list = WG_AFFINE;
        } else if (retiling->geometry->block[0] % WG_LANES == 0) {
            request.base += wg_steps_offset(steps, block, threads[0]);
            request.stride = wg_step_bytes(steps, WG_THREAD_X);
            request.list = WG_AFFINE;
        } else {
            struct wg_lane_addresses lanes = {.mask = request.mask};
            WG_EACH_LANE (lane, request.mask)
                lanes.lane[lane] = request.base + wg_steps_offset(steps, block, threads[lane]);
            wg_variant_encode(retiling->variant, &lanes, &request);
        }
        trace->requests[trace->request_count++] = request;
        warp.request_count++;
    }
    warp.total_requests = inside ? tiling->total_requests : 0;
    trace->warps[trace->warp_count++] = warp;
}

/* One run of blocks, from the middle of the grid. The sample is periodic, so one is enough. */
static void sample_anew(const struct retiling *retiling, const struct wg_device *device)
{
    enum { ENOUGH_REQUESTS = 8192, MOST_WAVES = 3 };
    const struct wg_geometry *geometry = retiling->geometry;
    struct wg_trace *trace = &retiling->variant->trace;
    uint64_t total = wg_geometry_blocks(geometry), gap = MAX(device->sm_count, 1);
    uint64_t warps = wg_geometry_warps(geometry), length = retiling->tiling->request_count;
    uint64_t resident = MIN(MAX(wg_resident_blocks(device, geometry), 1), 2 * WG_LANES);
    uint64_t waves = MIN(MAX(ENOUGH_REQUESTS / (resident * warps * length), 1), MOST_WAVES);
    uint64_t blocks = MIN(resident * waves, (total + gap - 1) / gap);
    uint64_t first = (total - MIN(blocks * gap, total)) / 2;
    free(trace->warps);
    free(trace->requests);
    trace->warps = wg_allocate(blocks * warps, sizeof *trace->warps);
    trace->requests = wg_allocate(blocks * warps * length, sizeof *trace->requests);
    trace->warp_count = trace->request_count = trace->list_count = 0;
    for (uint64_t i = 0; i < blocks; i++) {
        /* An even spacing could meet only the blocks at the end of a row, which are partly idle. */
        uint64_t block = MIN(first + i * gap + wg_spread(i, blocks, blocks * gap) % gap, total - 1);
        for (uint32_t warp = 0; warp < warps; warp++)
            add_warp(retiling, (struct wg_warp){.block = block, .warp = warp});
    }
}

/* Warps with a lane inside the recorded grid. */
static double busy_warps(const struct wg_tiling *tiling, const struct wg_geometry *geometry)
{
    double warps = wg_geometry_warps(geometry), lanes = WG_LANES;
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        double span = fmin(lanes, geometry->block[d]); /* Of one warp along this axis. */
        warps *= ceil((double)tiling->extent[d] / span) * span / geometry->block[d];
        lanes = fmax(1, floor(lanes / geometry->block[d]));
    }
    return warps;
}

static void rescale(const struct retiling *retiling)
{
    struct wg_variant *variant = retiling->variant;
    const struct wg_tiling *tiling = retiling->tiling;
    double factor = busy_warps(tiling, retiling->geometry) / busy_warps(tiling, &tiling->geometry);
    WG_AUTO_FREE bool *is_global = wg_allocate(variant->trace.site_count, sizeof *is_global);
    for (size_t i = 0; i < variant->trace.site_count; i++)
        is_global[i] = variant->trace.sites[i].space == WG_SPACE_GLOBAL;
    wg_variant_scale_instructions(variant, factor);
    wg_variant_recount(variant, is_global);
}

static bool is_same_request(const struct wg_line_access *a, const struct wg_line_access *b)
{
    return a->line == b->line && a->block == b->block && a->site == b->site &&
           a->order == b->order && a->thread / WG_LANES == b->thread / WG_LANES;
}

/* Short rows that were in different warps are now one run. */
static void join_line_accesses(struct wg_variant *variant)
{
    struct wg_trace *trace = &variant->trace;
    WG_AUTO_FREE struct {
        double before, after;
    } *counts = wg_allocate(trace->site_count, sizeof *counts);
    wg_variant_sort_line_accesses(variant);
    size_t kept = 0;
    for (const struct wg_line_access *line_access = trace->line_accesses;
         line_access < trace->line_accesses + trace->line_access_count; line_access++) {
        counts[line_access->site].before++;
        if (kept > 0 && is_same_request(&trace->line_accesses[kept - 1], line_access)) {
            trace->line_accesses[kept - 1].words |= line_access->words;
        } else {
            counts[line_access->site].after++;
            trace->line_accesses[kept++] = *line_access;
        }
    }
    trace->line_access_count = kept;
    for (size_t i = 0; i < trace->site_count; i++)
        if (counts[i].before > 0)
            trace->sites[i].lines =
                wg_scale(trace->sites[i].lines, counts[i].after / counts[i].before);
}

void wg_retile(const struct wg_tiling *tiling, const uint32_t block[WG_DIMENSIONS],
               const struct wg_device *device, struct wg_variant *variant)
{
    struct wg_trace *trace = &variant->trace;
    WG_AUTO_FREE struct wg_steps *steps = wg_allocate(trace->site_count, sizeof *steps);
    struct retiling retiling = {tiling, &variant->kernel.geometry, steps, variant};
    variant->kernel.geometry = reshape(tiling, block);
    variant->is_retiled = true;
    for (size_t site = 0; site < trace->site_count; site++)
        steps[site] = restep(&retiling, tiling->steps[site]);
    for (size_t i = 0; i < trace->line_access_count; i++)
        relocate(&retiling, &trace->line_accesses[i].block, &trace->line_accesses[i].thread);
    if (tiling->geometry.block[0] < MIN(block[0], WG_LANES))
        join_line_accesses(variant);
    sample_anew(&retiling, device);
    rescale(&retiling);
}
