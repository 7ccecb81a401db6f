#include <math.h>

#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

/* Aligned runs waste sectors through stray lanes, as nearly sorted indices have. No layout changes
 * what they waste through idle lanes, or at the ends of a tile's rows. */
static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_walk *walk = &analysis->walks[site];
    return walk->form == WG_FORM_SCATTERED ||
           (walk->form == WG_FORM_RUN && walk->stray_lanes > 0.05 && !walk->is_repeated &&
            !walk->is_regular);
}

static char *advise(const struct wg_kernel_analysis *analysis,
                    const struct wg_matched_sites *matched, enum wg_access access)
{
    if (analysis->walks[matched->worst].is_repeated)
        return wg_format("If this is the halo of a tile, wider tiles have less of it. If it is a "
                         "permutation, move whole runs and permute them in shared memory.");
    return wg_format(
        "Sort the work by index, or reorder %s, so that the lanes of a warp meet neighbours.%s",
        analysis->arrays.items[matched->group->array].label,
        access == WG_ACCESS_ATOMIC  ? " Or gather each block's updates in shared memory first."
        : access == WG_ACCESS_STORE ? " If the mapping can be inverted, gather instead: "
                                      "scattered loads cost less than scattered stores."
                                    : "");
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    const struct wg_walk *walk = &analysis->walks[matched->worst];
    const char *how = walk->is_repeated ? "are scattered, in the same way in every block"
                                        : "follow no fixed pattern";
    double segment = walk->segment_bytes / finding->element_bytes;
    finding->stride_bytes = NAN;
    finding->description = segment >= 1.5
                               ? wg_format("%s %s, in pieces of %.1f elements on average",
                                           matched->accesses, how, segment)
                               : wg_format("%s %s", matched->accesses, how);
    finding->advice = advise(analysis, matched, finding->access);
    finding->cures = WG_CURE(REORDER);
    return WG_REMEDY_BOUND;
}

static void cure(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                 struct wg_variant *variant)
{
    (void)analysis;
    wg_layout_pack(group, variant);
}

const struct wg_pattern wg_pattern_irregular = {
    .key = "irregular",
    .summary = "A warp touches places that depend on the data.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
};
