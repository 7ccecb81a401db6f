#include "analyzer/analysis.h"

#include <math.h>

#include "analyzer/cures/block_shapes.h"
#include "analyzer/findings/locations.h"
#include "analyzer/findings/pricing.h"
#include "analyzer/limits/limit.h"
#include "base/compare.h"
#include "base/memory.h"

/* A prediction further than this from the measured time gets a warning. */
static const double TOLERATED_MISS = 0.20;

static void sum_sectors(const struct wg_study *study, struct wg_kernel_report *kernel)
{
    if (kernel->coverage == WG_COVERAGE_TIMED) {
        kernel->requests = kernel->sectors = kernel->ideal_sectors = NAN;
        return;
    }
    for (size_t i = 0; i < study->trace->site_count; i++) {
        const struct wg_site *site = &study->trace->sites[i];
        if (site->space != WG_SPACE_GLOBAL)
            continue;
        kernel->requests += (double)site->requests;
        kernel->sectors += (double)site->sectors;
        kernel->ideal_sectors += (double)site->ideal_sectors;
    }
}

static void note_blind_spots(const struct wg_study *study, struct wg_kernel_report *kernel)
{
    const struct wg_subject *subject = study->subject;
    struct wg_notes *notes = &kernel->notes;
    for (size_t i = 0; i < subject->recorded->notes.count; i++)
        wg_notes_add(notes, "%s", subject->recorded->notes.items[i]);
    if (kernel->coverage == WG_COVERAGE_TIMED)
        wg_notes_add(notes, "It was only timed, so nothing is known of its accesses.");
    else if (subject->recorded->has_unseen_accesses)
        wg_notes_add(
            notes, "Some of its accesses were not seen, so it may have flaws that are not listed.");
    if (!study->is_predicted && kernel->coverage != WG_COVERAGE_TIMED)
        wg_notes_add(notes, "There is no prediction: %s.", study->unpriced);
    if (study->is_predicted && study->prediction.unmodelled)
        wg_notes_add(notes,
                     "It uses %s, which the model leaves out, so the prediction may be too "
                     "low and no cure is priced.",
                     study->prediction.unmodelled);
    if (study->is_predicted && subject->recording.count_count == 0)
        wg_notes_add(notes, "Its instructions were not counted, so the prediction rests on its "
                            "memory accesses and may be far off.");
    if (subject->image && subject->image->is_debug_build)
        wg_notes_add(notes, "It was compiled with -G, so its time does not represent an optimised "
                            "build. Use -lineinfo instead.");
    if (subject->image && subject->image->lines_problem)
        wg_notes_add(notes, "Its line table was not read: %s.", subject->image->lines_problem);
}

/* Counts and trace come from different launches, and even from different runs. */
static void note_disagreement(const struct wg_study *study, struct wg_kernel_report *kernel)
{
    double counted = 0;
    for (size_t i = 0; i < study->kernel->count_count; i++)
        counted += (double)study->kernel->counts[i].sectors;
    if (kernel->coverage == WG_COVERAGE_TRACED && kernel->sectors < 0.8 * counted)
        wg_notes_add(&kernel->notes,
                     "The trace holds only %.0f%% of the sectors that were counted: "
                     "its launches differ, or some accesses were not seen.",
                     100 * kernel->sectors / counted);
}

static void note_miss(const struct wg_analysis_options *options, struct wg_kernel_report *kernel)
{
    if (isnan(kernel->measured_us))
        wg_notes_add(&kernel->notes, "No launch was timed undisturbed.");
    double miss = kernel->prediction.time_us / kernel->measured_us - 1;
    if (kernel->is_predicted && !options->is_other_gpu && isfinite(miss) &&
        fabs(miss) > TOLERATED_MISS && fabs(miss) * kernel->measured_us > WG_RESOLUTION_US)
        wg_notes_add(&kernel->notes,
                     "The prediction is %.0f%% %s the measured time, so treat the "
                     "savings as rough.",
                     100 * fabs(miss), miss < 0 ? "below" : "above");
}

static int compare_findings(const void *left, const void *right)
{
    const struct wg_finding *a = left, *b = right;
    double saved_a = isnan(a->saved_us) ? -1 : a->saved_us,
           saved_b = isnan(b->saved_us) ? -1 : b->saved_us;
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

/* A site in a called function does not lead to the kernel's definition, but another may. */
static char *find_parameter_name(const struct wg_study *study, const struct wg_family *family,
                                 size_t argument)
{
    enum { MOST_TRIED = 4 };
    char *name = wg_site_parameter_name(study, family->sites[0], argument);
    for (size_t i = 0; !name && i < study->families.count && i < MOST_TRIED; i++)
        name = wg_site_parameter_name(study, study->families.items[i].sites[0], argument);
    return name;
}

static void label_arrays(struct wg_study *study)
{
    for (size_t i = 0; i < study->families.count; i++) {
        const struct wg_family *family = &study->families.items[i];
        struct wg_array *array = &study->arrays.items[family->array];
        if (array->argument_offset < 0 || (i > 0 && family[-1].array == family->array))
            continue;
        WG_AUTO_FREE char *name = find_parameter_name(study, family, array->argument);
        if (name)
            wg_array_relabel(array, name);
    }
}

static bool has_short_rows(const struct wg_study *study)
{
    for (size_t i = 0; i < study->families.count; i++)
        if (study->families.items[i].form == WG_FORM_SHORT_ROWS)
            return true;
    return false;
}

static void find_all(struct wg_study *study, bool ranks_shapes, struct wg_kernel_report *kernel)
{
    /* A better shape is the cure for short rows. Where another cure halves the time, the shapes of
     * the uncured kernel are of no use. */
    bool ranks_first = has_short_rows(study);
    if (ranks_shapes && ranks_first)
        wg_rank_block_shapes(study);
    struct wg_causes causes = wg_causes_find(study, kernel);
    wg_price_causes(study, &causes, kernel);
    wg_causes_clear(&causes);
    if (ranks_shapes && !ranks_first && wg_saved_share(study, kernel->predicted_fixed_us) < 0.5)
        wg_rank_block_shapes(study);
    for (const struct wg_limit *const *row = wg_limits; *row; row++)
        (*row)->find(study, kernel);
    if (kernel->finding_count > 0)
        qsort(kernel->findings, kernel->finding_count, sizeof *kernel->findings, compare_findings);
}

void wg_analyse_kernel(const struct wg_profile *profile, const struct wg_subject *subject,
                       const struct wg_analysis_options *options, struct wg_kernel_report *kernel)
{
    const struct wg_class *recorded = subject->recorded;
    struct wg_study study;
    wg_study_begin(profile, subject, options->calibration, &study);
    *kernel = (struct wg_kernel_report){
        .recorded = recorded,
        .coverage = recorded->traced    ? WG_COVERAGE_TRACED
                    : recorded->counted ? WG_COVERAGE_COUNTED
                                        : WG_COVERAGE_TIMED,
        .measured_us = recorded->median_ns / 1e3,
        .total_us = recorded->total_ns / 1e3,
        .is_predicted = study.is_predicted,
        .prediction = study.prediction,
        .predicted_fixed_us = NAN,
    };
    if (!study.is_predicted)
        kernel->prediction = (struct wg_prediction){.time_us = NAN};
    sum_sectors(&study, kernel);
    note_blind_spots(&study, kernel);
    note_disagreement(&study, kernel);
    note_miss(options, kernel);
    label_arrays(&study);
    find_all(&study, options->ranks_shapes, kernel);
    if (study.is_predicted && study.unpriced && kernel->finding_count == 0)
        kernel->predicted_fixed_us = kernel->prediction.time_us;
    kernel->block_shape_count = study.ranking.count;
    kernel->block_shapes =
        wg_duplicate(study.ranking.shapes, study.ranking.count, sizeof *kernel->block_shapes);
    wg_study_clear(&study);
}

void wg_kernel_report_clear(struct wg_kernel_report *kernel)
{
    free(kernel->name);
    free(kernel->label);
    for (size_t i = 0; i < kernel->finding_count; i++)
        wg_finding_clear(&kernel->findings[i]);
    free(kernel->findings);
    free(kernel->block_shapes);
    wg_notes_clear(&kernel->notes);
    *kernel = (struct wg_kernel_report){0};
}
