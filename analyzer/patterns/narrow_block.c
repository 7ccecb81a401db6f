#include <math.h>

#include "analyzer/cures/block_shapes.h"
#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    return analysis->walks[site].form == WG_FORM_SHORT_ROWS;
}

static char *advise(const struct wg_kernel_analysis *analysis)
{
    const struct wg_block_shape *shape = wg_widened_shape(analysis),
                                *best = analysis->ranking.shapes;
    const uint32_t *block = analysis->geometry->block;
    if (!shape)
        return wg_format(
            "Make blocks 32 threads wide instead of %u×%u×%u, taking the threads from y "
            "and z, and resize any shared tile to match.",
            block[0], block[1], block[2]);
    WG_AUTO_FREE char *advice = wg_shape_advice(analysis->geometry, shape->block);
    double further = 1 - best->predicted_us / shape->predicted_us;
    if (further < WG_WORTHWHILE_SHARE / 2)
        return wg_format("%s", advice);
    return wg_format("%s Blocks of %u×%u×%u would take another %.0f%% off.", advice, best->block[0],
                     best->block[1], best->block[2], 100 * further);
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    const uint32_t *block = analysis->geometry->block;
    int64_t pitch = wg_step_bytes(&matched->group->steps, block[1] > 1 ? WG_THREAD_Y : WG_THREAD_Z);
    finding->pitch_bytes = pitch ? (double)llabs(pitch) : NAN;
    finding->description =
        wg_format("%s cover rows of only %.0f bytes, as blockDim.x is %u", matched->accesses,
                  block[0] * finding->element_bytes, block[0]);
    finding->advice = advise(analysis);
    finding->cures = WG_CURE(BLOCK_SHAPE);
    return WG_REMEDY_MECHANICAL;
}

static void cure(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                 struct wg_variant *variant)
{
    const struct wg_block_shape *shape = wg_widened_shape(analysis);
    if (!shape || !wg_adopt_shape(analysis, shape, variant))
        wg_layout_pack(group, variant);
}

const struct wg_pattern wg_pattern_narrow_block = {
    .key = "narrow-block",
    .summary = "A warp touches several short rows, because blockDim.x is small.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
    .maps_threads = true,
};
