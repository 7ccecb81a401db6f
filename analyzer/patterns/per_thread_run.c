#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

/* A loop that is wholly unrolled looks like a record. But few records have 32 equal fields or more,
 * and 16 is a likelier length for a thread's share of an array than for a record. */
static bool is_unrolled_run(const struct wg_access_group *group)
{
    return group->narrowest_bytes == group->widest_bytes &&
           (group->field_count >= 32 ||
            (group->field_count == 16 && group->field_bytes == group->stride_bytes));
}

static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_access_group *group = analysis->groups.of_site[site];
    return group->filler == WG_FILLED_BY_LOOP ||
           (group->filler == WG_FILLED_BY_FIELDS && is_unrolled_run(group));
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    if (matched->group->form != WG_FORM_STRIDED) {
        finding->description = wg_format(
            "%s walk a separate run in each thread, of varying length or place", matched->accesses);
        finding->advice =
            wg_format("Give each run to a warp or part of one, with lanes on "
                      "consecutive elements; or store the runs interleaved, as ELLPACK does.");
        return WG_REMEDY_MECHANICAL;
    }
    finding->pitch_bytes = (double)matched->group->stride_bytes;
    finding->description = wg_format("%s walk a separate run in each thread, %.0f bytes apart",
                                     matched->accesses, finding->pitch_bytes);
    finding->advice = wg_format(
        "If the steps of the loop are independent, give them to neighbouring lanes: let "
        "threadIdx.x run along the row, and loop over what it counts now. Otherwise give each run "
        "to a warp, or store the runs interleaved, at k * threads + thread instead of thread * "
        "%.0f + k.",
        finding->pitch_bytes / finding->element_bytes);
    if (matched->group->has_sparse_runs)
        wg_finding_advise(
            finding,
            "The loop skips most of each run, so keep what it uses in a compact array too.");
    if (analysis->is_predicted && analysis->prediction.waves < 0.25)
        wg_notes_add(
            &finding->notes,
            "The price is that of interleaving. The grid fills %.2g%% of the GPU, so a warp "
            "for each run, which also adds threads, would gain more.",
            100 * analysis->prediction.waves);
    return WG_REMEDY_MECHANICAL;
}

static void cure(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                 struct wg_variant *variant)
{
    /* Rows that are mostly, but not all, of one length have no pitch to transpose by. */
    if (group->form == WG_FORM_STRIDED && analysis->walks[group->sites[0]].stray_lanes <= 1)
        wg_layout_split(analysis, group, variant);
    else
        wg_layout_pack(group, variant);
}

const struct wg_pattern wg_pattern_per_thread_run = {
    .key = "per-thread-run",
    .summary = "Each thread walks a contiguous run of its own, so the lanes are far apart.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
};
