/* A stride that comes from idle lanes, as in `if ((x + y) % 2 == colour)`. Its cure also takes the
 * idle threads away. */
#include <math.h>

#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

static bool is_as_sparse_as(const struct wg_site *site, int64_t period)
{
    return (double)site->lanes * (double)period <= 1.1 * WG_LANES * (double)site->requests;
}

/* One lane in this many is active at the site, or 0 if it is not masked. */
static int64_t period_of(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_walk *walk = &analysis->walks[site];
    const struct wg_site *at = &analysis->trace->sites[site];
    if (walk->form != WG_FORM_STRIDED || at->width_bytes == 0 ||
        wg_step_bytes(&walk->steps, wg_lane_axis(analysis->geometry)) != at->width_bytes)
        return 0;
    int64_t period = walk->stride_bytes / at->width_bytes;
    return is_as_sparse_as(at, period) ? period : 0;
}

/* Threads can go only if they are idle throughout. */
static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    int64_t period = period_of(analysis, site);
    double requests = 0, masked = 0;
    for (size_t i = 0; period > 1 && i < analysis->trace->site_count; i++) {
        const struct wg_site *other = &analysis->trace->sites[i];
        requests += (double)other->requests;
        if (other->space == WG_SPACE_GLOBAL && is_as_sparse_as(other, period))
            masked += (double)other->requests;
    }
    return masked > 0.95 * requests;
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    finding->description = wg_format(
        "%s have a stride of %.0f bytes, as only one lane in %.0f is active", matched->accesses,
        finding->stride_bytes, (double)period_of(analysis, matched->worst));
    finding->advice =
        wg_format("Launch threads only for the elements that are used, and keep those "
                  "in compact arrays: one for each colour of a red-black sweep.");
    finding->cures = WG_CURE(COMPACT);
    return WG_REMEDY_MECHANICAL;
}

static void fill_lanes(const void *context, size_t site, uint32_t warp,
                       struct wg_lane_addresses *lanes)
{
    (void)warp;
    uint64_t width = ((const struct wg_trace *)context)->sites[site].width_bytes;
    uint64_t first = lanes->lane[__builtin_ctz(lanes->mask)];
    uint64_t start = (first + WG_SECTOR_BYTES / 2) / (width * WG_LANES) * (width * WG_LANES);
    lanes->mask = UINT32_MAX;
    for (uint32_t lane = 0; lane < WG_LANES; lane++)
        lanes->lane[lane] = start + lane * width;
}

static void cure(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                 struct wg_variant *variant)
{
    if (!variant->has_dropped_threads) {
        double share = 1 / fmax(1, (double)period_of(analysis, group->sites[0]));
        wg_variant_scale_grid(variant, share);
        wg_variant_scale_instructions(variant, share);
        variant->has_dropped_threads = true;
    }
    wg_variant_move(variant, group->sites, group->site_count, fill_lanes, analysis->trace);
}

const struct wg_pattern wg_pattern_masked = {
    .key = "strided",
    .summary = "A warp touches single elements at a constant stride.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
    .maps_threads = true,
};
