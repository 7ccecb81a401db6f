#include "analyzer/cures/smaller_blocks.h"

#include <math.h>

#include "analyzer/cures/variant.h"
#include "model/calibration.h"

/* Whether a thread's work follows from blockIdx.x * blockDim.x + threadIdx.x alone. */
static bool can_cut(const struct wg_kernel_analysis *analysis)
{
    const struct wg_geometry *geometry = analysis->geometry;
    if (geometry->block[0] != wg_geometry_threads(geometry) || geometry->shared_bytes > 0 ||
        geometry->grid[0] != wg_geometry_blocks(geometry) || geometry->cluster[0] > 1)
        return false;
    bool is_seen = false;
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        if (analysis->trace->sites[site].access == WG_ACCESS_BARRIER)
            return false;
        const struct wg_steps *steps = &analysis->walks[site].steps;
        if (!wg_is_steady(steps->along[WG_THREAD_X]) || !wg_is_steady(steps->along[WG_BLOCK_X]))
            continue;
        int64_t bytes = wg_step_bytes(steps, WG_THREAD_X);
        if (wg_step_bytes(steps, WG_BLOCK_X) != bytes * geometry->block[0])
            return false;
        is_seen |= bytes != 0;
    }
    return is_seen;
}

static double predict_cut(const struct wg_kernel_analysis *analysis, uint32_t parts)
{
    struct wg_variant variant;
    wg_variant_init(analysis->kernel, &variant);
    struct wg_trace *trace = &variant.trace;
    struct wg_geometry *geometry = &variant.kernel.geometry;
    uint32_t threads = geometry->block[0] /= parts, warps = threads / WG_LANES;
    uint32_t blocks = geometry->grid[0] *= parts, sms = analysis->calibration->device.sm_count;
    size_t kept = 0;
    for (size_t i = 0; i < trace->warp_count; i++) {
        struct wg_warp warp = trace->warps[i];
        uint32_t part = warp.warp / warps;
        warp.block = warp.block * parts + part;
        warp.warp %= warps;
        /* The sample stands for one SM, which now gets only some of the parts. */
        if (part * sms < blocks)
            trace->warps[kept++] = warp;
    }
    trace->warp_count = kept;
    for (struct wg_line_access *access = trace->line_accesses;
         access < trace->line_accesses + trace->line_access_count; access++) {
        access->block = access->block * parts + access->thread / threads;
        access->thread %= threads;
    }
    double time_us = wg_predict_variant(analysis, &variant.kernel);
    wg_variant_clear(&variant);
    return time_us;
}

struct wg_block_shape wg_best_smaller_block(const struct wg_kernel_analysis *analysis)
{
    struct wg_block_shape best = {{0, 1, 1}, NAN};
    if (wg_geometry_blocks(analysis->geometry) >= analysis->calibration->device.sm_count ||
        !can_cut(analysis))
        return best;
    uint32_t threads = analysis->geometry->block[0];
    for (uint32_t parts = 2; threads >= parts && threads % (parts * WG_LANES) == 0; parts *= 2) {
        double time_us = predict_cut(analysis, parts);
        if (isnan(best.predicted_us) || time_us < best.predicted_us)
            best = (struct wg_block_shape){{threads / parts, 1, 1}, time_us};
    }
    return best;
}
