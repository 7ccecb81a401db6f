#include <math.h>
#include <sys/param.h>

#include "analyzer/cures/layouts.h"
#include "analyzer/cures/loading_ahead.h"
#include "analyzer/cures/totals.h"
#include "analyzer/dataflow/loops.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

/* Each warp needs a tile of its own, so a block with tiles has at most this many. */
enum { TILE_WARPS = 4 };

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

/* Rows that are mostly, but not all, of one length have no pitch to transpose by. */
static bool has_pitch(const struct wg_kernel_analysis *analysis,
                      const struct wg_access_group *group)
{
    return group->form == WG_FORM_STRIDED && analysis->walks[group->sites[0]].stray_lanes <= 1;
}

static size_t busiest_site(const struct wg_kernel_analysis *analysis,
                           const struct wg_access_group *group)
{
    size_t busiest = group->sites[0];
    for (size_t i = 1; i < group->site_count; i++)
        if (analysis->trace->sites[group->sites[i]].requests >
            analysis->trace->sites[busiest].requests)
            busiest = group->sites[i];
    return busiest;
}

static bool may_interleave(const struct wg_kernel_analysis *analysis,
                           const struct wg_access_group *group)
{
    return wg_kernel_steps_may_part(analysis, busiest_site(analysis, group));
}

static bool gives_runs_to_warps(const struct wg_kernel_analysis *analysis,
                                const struct wg_access_group *group)
{
    return may_interleave(analysis, group) &&
           wg_loop_dependence(analysis, busiest_site(analysis, group)) == WG_STEPS_REDUCE;
}

/* As the rows of a sparse matrix do. Runs that the data picks, as in a hash table, do not. */
static bool follow_each_other(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_request_index *index = &analysis->by_site;
    double rises = 0, falls = 0;
    for (size_t i = index->starts[site]; i < index->starts[site + 1]; i++) {
        const struct wg_request *request = index->items[i].request;
        for (uint32_t mask = request->mask; mask & (mask - 1); mask &= mask - 1)
            *(wg_request_address(analysis->trace, request, __builtin_ctz(mask & (mask - 1))) <
                      wg_request_address(analysis->trace, request, __builtin_ctz(mask))
                  ? &falls
                  : &rises) += 1;
    }
    return falls <= rises / 4;
}

static enum wg_remedy explain_uneven(const struct wg_kernel_analysis *analysis,
                                     const struct wg_matched_sites *matched,
                                     struct wg_finding *finding)
{
    bool interleaves = may_interleave(analysis, matched->group);
    if (!interleaves && !follow_each_other(analysis, matched->worst))
        return wg_pattern_irregular.explain(analysis, matched, finding);
    finding->description = wg_format(
        "%s walk a separate run in each thread, of varying length or place", matched->accesses);
    finding->cures = interleaves ? WG_CURE(INTERLEAVE) : WG_CURE(REORDER);
    finding->advice = wg_format(
        "%s the runs interleaved, as ELLPACK does.",
        interleaves ? "Give each run to a warp or part of one, with lanes on consecutive elements, "
                      "and combine their results by shuffles; or store"
                    : "Store");
    return WG_REMEDY_MECHANICAL;
}

static char *advise(const struct wg_kernel_analysis *analysis,
                    const struct wg_matched_sites *matched, bool interleaves)
{
    if (!interleaves)
        return wg_format("Keep each run with its thread, since the steps are not known to be "
                         "independent, and pass the runs through shared memory: each warp moves 32 "
                         "steps of its 32 runs with lanes along a run, in a tile of its own, "
                         "declared [32][33]. Use blocks of at most 128 threads.");
    if (gives_runs_to_warps(analysis, matched->group))
        return wg_format(
            "Give each run to a warp, in a grid with 32 times the threads: lane k takes "
            "steps k, k + 32 and so on, and __shfl_down_sync combines the lanes' totals.");
    return wg_format(
        "The steps of the loop are independent, so give them to neighbouring lanes: let "
        "threadIdx.x run along the row, and loop over what it counts now.");
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    if (!has_pitch(analysis, matched->group))
        return explain_uneven(analysis, matched, finding);
    bool interleaves = may_interleave(analysis, matched->group);
    finding->pitch_bytes = (double)matched->group->stride_bytes;
    finding->description = wg_format("%s walk a separate run in each thread, %.0f bytes apart",
                                     matched->accesses, finding->pitch_bytes);
    finding->cures = interleaves ? WG_CURE(INTERLEAVE) : WG_CURE(TILE);
    finding->advice = advise(analysis, matched, interleaves);
    wg_finding_wish(wg_records_of(matched->group, WG_TRIAL_STRUCT_OF_ARRAYS), finding);
    if (matched->group->has_sparse_runs)
        wg_sentence_add(
            &finding->advice,
            "The loop skips most of each run, so keep what it uses in a compact array too.");
    if (interleaves && !gives_runs_to_warps(analysis, matched->group) && analysis->is_predicted &&
        analysis->prediction.waves < 0.25)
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
    if (!has_pitch(analysis, group)) {
        wg_layout_pack(group, variant);
        return;
    }
    wg_layout_split(analysis, group, variant);
    if (!may_interleave(analysis, group))
        wg_variant_stage(variant, group->sites, group->site_count,
                         MIN(wg_geometry_warps(analysis->geometry), TILE_WARPS) * WG_LANES *
                             (WG_LANES + 1) * MIN(group->widest_bytes, sizeof(double)));
}

/* A warp for each run adds threads, which matters until they fill the GPU. */
static void spread(const struct wg_kernel_analysis *analysis, struct wg_variant *variant)
{
    double factor = floor(fmin(1 / analysis->prediction.waves, WG_LANES));
    if (!(factor >= 2))
        return;
    wg_store_totals_once(analysis, variant);
    wg_variant_scale_grid(variant, factor);
    variant->trace.longest_warp_requests /= (uint32_t)factor;
}

/* Once for all arrays. A warp fills a tile with many steps' loads at once. */
static void reshape(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                    struct wg_variant *variant)
{
    if (variant->trace.longest_warp_requests != analysis->trace->longest_warp_requests ||
        !has_pitch(analysis, group))
        return;
    if (!may_interleave(analysis, group))
        wg_load_ahead(analysis, WG_UNROLLED_STEPS, variant);
    else if (gives_runs_to_warps(analysis, group))
        spread(analysis, variant);
}

const struct wg_pattern wg_pattern_per_thread_run = {
    .key = "per-thread-run",
    .summary = "Each thread walks a contiguous run of its own, so the lanes are far apart.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
    .reshape = reshape,
};
