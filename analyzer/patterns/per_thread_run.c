#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

/* A loop that is wholly unrolled looks like a record. But few records have 32 equal fields or more,
 * and 16 is a likelier length for a thread's share of an array than for a record. */
static bool is_unrolled_run(const struct wg_family *family)
{
    return family->narrowest_bytes == family->widest_bytes &&
           (family->field_count >= 32 ||
            (family->field_count == 16 && family->field_bytes == family->stride_bytes));
}

static bool matches(const struct wg_study *study, size_t site)
{
    const struct wg_family *family = study->families.of_site[site];
    return family->filler == WG_FILLED_BY_LOOP ||
           (family->filler == WG_FILLED_BY_FIELDS && is_unrolled_run(family));
}

static enum wg_remedy explain(const struct wg_study *study, const struct wg_group *group,
                              struct wg_finding *finding)
{
    if (group->family->form != WG_FORM_STRIDED) {
        finding->description = wg_format(
            "%s walk a separate run in each thread, of varying length or place", group->accesses);
        finding->advice =
            wg_format("Give each run to a warp or part of one, with lanes on "
                      "consecutive elements; or store the runs interleaved, as ELLPACK does.");
        return WG_REMEDY_MECHANICAL;
    }
    finding->pitch_bytes = (double)group->family->stride_bytes;
    finding->description = wg_format("%s walk a separate run in each thread, %.0f bytes apart",
                                     group->accesses, finding->pitch_bytes);
    finding->advice = wg_format(
        "If the steps of the loop are independent, give them to neighbouring lanes: let "
        "threadIdx.x run along the row, and loop over what it counts now. Otherwise give each run "
        "to a warp, or store the runs interleaved, at k * threads + thread instead of thread * "
        "%.0f + k.",
        finding->pitch_bytes / finding->element_bytes);
    if (group->family->has_sparse_runs)
        wg_finding_advise(
            finding,
            "The loop skips most of each run, so keep what it uses in a compact array too.");
    if (study->is_predicted && study->prediction.waves < 0.25)
        wg_notes_add(
            &finding->notes,
            "The price is that of interleaving. The grid fills %.2g%% of the GPU, so a warp "
            "for each run, which also adds threads, would gain more.",
            100 * study->prediction.waves);
    return WG_REMEDY_MECHANICAL;
}

static void cure(const struct wg_study *study, const struct wg_family *family,
                 struct wg_draft *draft)
{
    /* Rows that are mostly, but not all, of one length have no pitch to transpose by. */
    if (family->form == WG_FORM_STRIDED && study->walks[family->sites[0]].stray_lanes <= 1)
        wg_layout_split(study, family, draft);
    else
        wg_layout_pack(family, draft);
}

const struct wg_pattern wg_pattern_per_thread_run = {
    .key = "per-thread-run",
    .summary = "Each thread walks a contiguous run of its own, so the lanes are far apart.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
};
