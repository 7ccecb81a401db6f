#include "analyzer/kernel_report.h"

#include <math.h>

#include "analyzer/actions/options.h"
#include "analyzer/cures/block_shapes.h"
#include "analyzer/findings/pricing.h"
#include "analyzer/limits/limit.h"
#include "analyzer/program/languages.h"
#include "analyzer/program/uses.h"
#include "analyzer/stalls.h"
#include "base/compare.h"
#include "base/memory.h"

static void sum_sectors(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    if (kernel->coverage == WG_COVERAGE_TIMED) {
        kernel->requests = kernel->sectors = kernel->ideal_sectors = NAN;
        return;
    }
    for (size_t i = 0; i < analysis->trace->site_count; i++) {
        const struct wg_site *site = &analysis->trace->sites[i];
        if (site->space != WG_SPACE_GLOBAL)
            continue;
        kernel->requests += (double)site->requests;
        kernel->sectors += (double)site->sectors;
        kernel->ideal_sectors += (double)site->ideal_sectors;
    }
}

static void note_blind_spots(const struct wg_kernel_analysis *analysis,
                             struct wg_kernel_report *kernel)
{
    const struct wg_recorded_kernel *recorded = analysis->recorded;
    struct wg_notes *notes = &kernel->notes;
    for (size_t i = 0; i < recorded->class->notes.count; i++)
        wg_notes_add(notes, "%s", recorded->class->notes.items[i]);
    if (kernel->coverage != WG_COVERAGE_TIMED && kernel->recorded->traced_grid_share > 0 &&
        kernel->recorded->traced_grid_share < 1)
        wg_notes_add(notes, "Its counts are scaled up from %.2g%% of its blocks.",
                     100 * kernel->recorded->traced_grid_share);
    if (kernel->coverage == WG_COVERAGE_TIMED)
        wg_notes_add(notes, "It was only timed, so nothing is known of its accesses.");
    else if (recorded->class->has_unseen_accesses)
        wg_notes_add(
            notes, "Some of its accesses were not seen, so it may have flaws that are not listed.");
    if (!analysis->is_predicted && kernel->coverage != WG_COVERAGE_TIMED)
        wg_notes_add(notes, "There is no prediction: %s.", analysis->unpriced);
    if (analysis->is_predicted && analysis->prediction.unmodelled)
        wg_notes_add(notes,
                     "It uses %s, which the model leaves out, so the prediction may be too "
                     "low and no cure is priced.",
                     analysis->prediction.unmodelled);
    if (analysis->is_predicted && recorded->recording.count_count == 0)
        wg_notes_add(notes, "Its instructions were not counted, so the prediction rests on its "
                            "memory accesses and may be far off.");
    if (recorded->image && recorded->image->is_debug_build)
        wg_notes_add(notes, "It was compiled with -G, so its time does not represent an optimised "
                            "build. Use -lineinfo instead.");
    if (recorded->image && recorded->image->lines_problem)
        wg_notes_add(notes, "Its line table was not read: %s.", recorded->image->lines_problem);
}

/* Counts and trace come from different launches, and even from different runs. */
static void note_disagreement(const struct wg_kernel_analysis *analysis,
                              struct wg_kernel_report *kernel)
{
    double counted = 0;
    for (size_t i = 0; i < analysis->kernel->count_count; i++)
        counted += (double)analysis->kernel->counts[i].sectors;
    if (kernel->coverage == WG_COVERAGE_TRACED && kernel->sectors < 0.8 * counted)
        wg_notes_add(&kernel->notes,
                     "The trace holds only %.0f%% of the sectors that were counted: "
                     "its launches differ, or some accesses were not seen.",
                     100 * kernel->sectors / counted);
}

static int compare_findings(const void *left, const void *right)
{
    const struct wg_finding *a = left, *b = right;
    double saved_a = isnan(a->saved_share) ? -INFINITY : a->saved_share,
           saved_b = isnan(b->saved_share) ? -INFINITY : b->saved_share;
    if (saved_a != saved_b)
        return saved_a > saved_b ? -1 : 1;
    if (a->repeats_cure != b->repeats_cure)
        return a->repeats_cure - b->repeats_cure;
    double excess_a = a->sectors - a->ideal_sectors, excess_b = b->sectors - b->ideal_sectors;
    if (excess_a != excess_b)
        return excess_a > excess_b ? -1 : 1;
    int64_t offset_a = a->location_count ? a->locations[0].offset : 0;
    int64_t offset_b = b->location_count ? b->locations[0].offset : 0;
    return WG_COMPARE(offset_a, offset_b);
}

void wg_sort_findings(struct wg_kernel_report *kernel)
{
    if (kernel->finding_count > 0)
        qsort(kernel->findings, kernel->finding_count, sizeof *kernel->findings, compare_findings);
}

static bool has_short_rows(const struct wg_kernel_analysis *analysis)
{
    for (size_t i = 0; i < analysis->groups.count; i++)
        if (analysis->groups.items[i].form == WG_FORM_SHORT_ROWS)
            return true;
    return false;
}

/* No shape can speed up a kernel that DRAM holds to the bytes that it must move. */
static bool is_at_dram_floor(const struct wg_prediction *prediction)
{
    const struct wg_traffic *traffic = &prediction->traffic;
    double needed_share =
        fmin(1, traffic->footprint_bytes / (traffic->dram_read_bytes + traffic->dram_write_bytes));
    return needed_share * prediction->resource_us[WG_RESOURCE_DRAM] >=
           (1 - WG_WORTHWHILE_SHARE / 2) * prediction->time_us;
}

static void find_all(const struct wg_kernel_analysis *analysis, bool ranks_shapes,
                     struct wg_kernel_report *kernel)
{
    /* A better shape is the cure for short rows. Where another cure halves the time, the shapes of
     * the uncured kernel are of no use. */
    bool ranks_first = has_short_rows(analysis);
    struct wg_kernel_analysis ranked = wg_with_ranking(
        analysis, ranks_shapes && ranks_first ? wg_rank_block_shapes(analysis) : analysis->ranking);
    struct wg_causes causes = wg_causes_find(&ranked, kernel);
    wg_price_causes(&ranked, &causes, kernel);
    wg_causes_clear(&causes);
    if (ranks_shapes && !ranks_first && wg_saved_share(analysis, kernel->predicted_fixed_us) < 0.5)
        ranked = wg_with_ranking(analysis, wg_rank_block_shapes(analysis));
    for (const struct wg_limit *const *row = wg_limits; *row; row++)
        (*row)->find(&ranked, kernel);
    kernel->block_shapes = ranked.ranking.shapes;
    kernel->block_shape_count = ranked.ranking.count;
    wg_sort_findings(kernel);
}

void wg_analyse_kernel(const struct wg_profile *profile, const struct wg_recorded_kernel *recorded,
                       const struct wg_analysis_options *options, struct wg_kernel_report *kernel)
{
    const struct wg_class *class = recorded->class;
    struct wg_kernel_analysis analysis;
    wg_kernel_analysis_init(profile, recorded, options->calibration, NULL, &analysis);
    *kernel = (struct wg_kernel_report){
        .recorded = class,
        .coverage = class->traced    ? WG_COVERAGE_TRACED
                    : class->counted ? WG_COVERAGE_COUNTED
                                     : WG_COVERAGE_TIMED,
        .measured_us = class->median_ns / 1e3,
        .total_us = class->total_ns / 1e3,
        .is_predicted = analysis.is_predicted,
        .prediction = analysis.prediction,
        .predicted_fixed_us = NAN,
        .predicted_remapped_us = NAN,
        .definition = wg_frame_create(profile, analysis.definition.file, analysis.definition.line),
        .language = analysis.language,
        .unsafe_cures = wg_unwritable_cures(analysis.language),
    };
    if (!analysis.is_predicted)
        kernel->prediction = (struct wg_prediction){.time_us = NAN};
    wg_locate_stalls(&analysis, kernel);
    sum_sectors(&analysis, kernel);
    note_blind_spots(&analysis, kernel);
    note_disagreement(&analysis, kernel);
    wg_list_array_uses(&analysis, kernel);
    bool is_settled = options->skips_hopeless_shapes && is_at_dram_floor(&kernel->prediction);
    find_all(&analysis, options->ranks_shapes && !is_settled && analysis.language != WG_TRITON,
             kernel);
    wg_translate_findings(kernel);
    if (analysis.is_predicted && analysis.unpriced && kernel->finding_count == 0)
        kernel->predicted_fixed_us = kernel->prediction.time_us;
    wg_kernel_analysis_clear(&analysis);
}

void wg_kernel_report_clear(struct wg_kernel_report *kernel)
{
    free(kernel->name);
    free(kernel->label);
    for (size_t i = 0; i < kernel->finding_count; i++)
        wg_finding_clear(&kernel->findings[i]);
    free(kernel->findings);
    for (size_t i = 0; i < kernel->stall_count; i++)
        wg_location_clear(&kernel->stalls[i].location);
    free(kernel->stalls);
    free(kernel->trial_predictions);
    free(kernel->block_shapes);
    for (size_t i = 0; i < kernel->use_count; i++) {
        free(kernel->uses[i].name);
        free(kernel->uses[i].parameter);
    }
    free(kernel->uses);
    for (size_t i = 0; i < kernel->earlier_count; i++)
        free(kernel->earlier[i].words);
    free(kernel->earlier);
    wg_options_destroy(kernel->options, kernel->option_count);
    wg_frame_clear(&kernel->definition);
    wg_notes_clear(&kernel->notes);
    *kernel = (struct wg_kernel_report){0};
}
