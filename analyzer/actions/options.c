#include "analyzer/actions/options.h"

#include <string.h>

#include "analyzer/cures/block_shapes.h"
#include "analyzer/cures/relayout.h"
#include "analyzer/program/arrays.h"
#include "analyzer/sentences.h"
#include "base/memory.h"

static struct wg_alternative *add_option(const struct wg_finding *finding, uint64_t layouts,
                                         double time_us, struct wg_kernel_report *kernel)
{
    struct wg_alternative *option = WG_APPEND(kernel->options, kernel->option_count);
    *option = (struct wg_alternative){.layouts = layouts,
                                      .time_share = time_us / kernel->prediction.time_us};
    if (finding && finding->location_count > 0) {
        const struct wg_frame *at = &finding->locations->at;
        option->at = (struct wg_frame){at->file ? wg_format("%s", at->file) : NULL, at->line, NULL};
        option->offset = finding->locations->offset;
    }
    return option;
}

static bool changes_kernel_alone(const struct wg_finding *finding)
{
    return finding->cures && !wg_finding_changes_layout(finding) &&
           (finding->verdict == WG_VERDICT_FIX || finding->verdict == WG_VERDICT_INHERENT) &&
           !isnan(finding->predicted_share);
}

static void add_advice(const struct wg_finding *finding, struct wg_alternative *option)
{
    option->cures |= finding->cures;
    if (!option->advice || !strstr(option->advice, finding->advice))
        wg_sentence_add(&option->advice, "%s", finding->advice);
}

/* Coalescing cures of the code are made in one rewrite, and were priced together. */
static void add_joint_option(const struct wg_kernel_report *studied, uint64_t layouts,
                             struct wg_kernel_report *kernel)
{
    struct wg_alternative *option = NULL;
    for (size_t i = 0; i < studied->finding_count && !isnan(studied->predicted_remapped_us); i++) {
        const struct wg_finding *finding = &studied->findings[i];
        if (!finding->is_coalescing || finding->saving_is_bound || !changes_kernel_alone(finding))
            continue;
        option =
            option ? option : add_option(finding, layouts, studied->predicted_remapped_us, kernel);
        add_advice(finding, option);
    }
}

static void add_shape_option(const struct wg_kernel_report *studied, uint64_t layouts,
                             struct wg_kernel_report *kernel)
{
    if (studied->block_shape_count == 0)
        return;
    const struct wg_block_shape *best = studied->block_shapes;
    const uint32_t *now = kernel->recorded->geometry.block;
    if (memcmp(best->block, now, sizeof best->block) == 0)
        return;
    struct wg_alternative *option = add_option(NULL, layouts, best->predicted_us, kernel);
    option->cures = WG_CURE(BLOCK_SHAPE);
    option->advice = wg_shape_advice(&kernel->recorded->geometry, best->block);
    memcpy(option->block, best->block, sizeof option->block);
}

void wg_add_finding_options(const struct wg_kernel_report *studied, uint64_t layouts,
                            struct wg_kernel_report *kernel)
{
    add_joint_option(studied, layouts, kernel);
    add_shape_option(studied, layouts, kernel);
    for (size_t i = 0; i < studied->finding_count; i++) {
        const struct wg_finding *finding = &studied->findings[i];
        if (!changes_kernel_alone(finding) || finding->repeats_cure ||
            (finding->is_coalescing && !finding->saving_is_bound))
            continue;
        /* Its gain is slight beside the layout's, and too unsure for a sample that was moved. */
        if (layouts && finding->cures == WG_CURE(COARSEN))
            continue;
        struct wg_alternative *option = add_option(
            finding, layouts, studied->prediction.time_us * (1 - finding->predicted_share), kernel);
        option->deed = finding->deed;
        option->evidence = finding->saving_is_bound ? WG_BOUND : WG_PREDICTED;
        add_advice(finding, option);
    }
}

struct relayout {
    const struct wg_report *report;
    const struct wg_kernel_analysis *analysis;
    const struct wg_analysis_options *settings;
    bool is_thorough;
};

static void study_variant(const struct relayout *relayout, const struct wg_variant *variant,
                          uint64_t layouts, struct wg_kernel_report *kernel)
{
    struct wg_recorded_kernel moved = *relayout->analysis->recorded;
    moved.recording.trace = variant->trace;
    moved.kernel = variant->kernel;
    struct wg_kernel_report studied;
    wg_analyse_kernel(relayout->report->profile, &moved, relayout->settings, &studied);
    if (studied.is_predicted) {
        add_option(NULL, layouts, studied.prediction.time_us, kernel);
        wg_add_finding_options(&studied, layouts, kernel);
    }
    wg_kernel_report_clear(&studied);
}

static bool has_finding_on(const struct wg_kernel_report *kernel,
                           const struct wg_layout *const *chosen)
{
    for (size_t i = 0; i < kernel->finding_count; i++)
        if (kernel->findings[i].is_coalescing && kernel->findings[i].use < kernel->use_count &&
            chosen[kernel->findings[i].use])
            return true;
    return false;
}

static void try_layouts(const struct relayout *relayout, uint64_t layouts,
                        struct wg_kernel_report *kernel)
{
    WG_AUTO_FREE struct wg_layout *each = wg_allocate(kernel->use_count, sizeof *each);
    WG_AUTO_FREE const struct wg_layout **chosen =
        wg_allocate(kernel->use_count, sizeof(const struct wg_layout *));
    for (size_t i = 0; i < kernel->use_count; i++)
        if (wg_layout_of_use(relayout->report, kernel, i, &each[i]) && layouts >> each[i].array & 1)
            chosen[i] = &each[i];
    struct wg_variant variant;
    wg_variant_init(relayout->analysis->kernel, &variant);
    wg_relayout(relayout->analysis, chosen, &variant);
    if (relayout->is_thorough && !kernel->library && has_finding_on(kernel, chosen)) {
        study_variant(relayout, &variant, layouts, kernel);
    } else {
        double time_us = wg_predict_variant(relayout->analysis, &variant.kernel);
        if (!isnan(time_us))
            add_option(NULL, layouts, time_us, kernel);
    }
    wg_variant_clear(&variant);
}

void wg_add_layout_options(const struct wg_report *report,
                           const struct wg_recorded_kernel *recorded,
                           const struct wg_analysis_options *settings, uint64_t layouts,
                           bool is_thorough, struct wg_kernel_report *kernel)
{
    struct wg_kernel_analysis analysis;
    wg_kernel_analysis_init(report->profile, recorded, settings->calibration, &kernel->prediction,
                            &analysis);
    /* Each layout is priced by a task of its own, into a view of the kernel with no options yet. */
    size_t count = analysis.unpriced ? 0 : __builtin_popcountll(layouts);
    WG_AUTO_FREE struct wg_kernel_report *views = wg_allocate(count, sizeof *views);
    for (size_t i = 0; i < count; i++, layouts &= layouts - 1) {
        int layout = __builtin_ctzll(layouts);
        views[i] = *kernel;
        views[i].options = NULL;
        views[i].option_count = 0;
        /* Only the most promising of its layouts is studied in depth. A kernel that a transposition
         * spoils is not worth mending, since the one that wants it has cures of its own. */
        struct relayout relayout = {report, &analysis, settings,
                                    is_thorough && layout == __builtin_ctzll(kernel->layouts) &&
                                        !report->layouts[layout].has_rows};
#pragma omp task firstprivate(relayout, layout, i)
        try_layouts(&relayout, UINT64_C(1) << layout, &views[i]);
    }
#pragma omp taskwait
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < views[i].option_count; k++)
            *WG_APPEND(kernel->options, kernel->option_count) = views[i].options[k];
        free(views[i].options);
    }
    wg_kernel_analysis_clear(&analysis);
}

/* False if the trial's layouts are not those of the report, whole. */
static bool match_layouts(const struct wg_report *report, const struct wg_kernel_report *kernel,
                          const struct wg_trial_edit *edit, uint64_t *layouts)
{
    uint64_t missed = 0;
    size_t matched = 0;
    *layouts = 0;
    for (size_t i = 0; i < kernel->use_count && edit->layout_count > 0; i++) {
        struct wg_layout planned;
        if (!wg_layout_of_use(report, kernel, i, &planned) || wg_repeats_array(kernel, i))
            continue;
        bool is_tried = wg_edit_has_layout(edit, &planned);
        *(is_tried ? layouts : &missed) |= UINT64_C(1) << planned.array;
        matched += is_tried;
    }
    return matched == edit->layout_count && !(*layouts & missed) &&
           (matched > 0) == ((edit->cures & WG_TRIAL_LAYOUT_BITS) != 0);
}

void wg_add_trial_options(const struct wg_report *report, struct wg_kernel_report *kernel)
{
    const struct wg_class *class = kernel->recorded;
    for (const struct wg_trial *trial = class->trials; trial < class->trials + class->trial_count;
         trial++) {
        uint64_t layouts;
        if (!trial->edit.cures || !match_layouts(report, kernel, &trial->edit, &layouts))
            continue;
        if (trial->result == WG_TRIAL_DIFFERS && !(trial->edit.cures & ~WG_TRIAL_LAYOUT_BITS) &&
            !(layouts & (layouts - 1)))
            kernel->refuted_layouts |= layouts;
        if (!wg_trial_accepted(trial))
            continue;
        bool is_noise = fabs(trial->us - trial->baseline_us) <= trial->noise_us;
        *WG_APPEND(kernel->options, kernel->option_count) = (struct wg_alternative){
            .cures = trial->edit.cures & ~WG_TRIAL_LAYOUT_BITS,
            .layouts = layouts,
            .time_share = is_noise ? 1 : trial->us / trial->baseline_us,
            .evidence = WG_MEASURED,
            .trial = trial,
        };
    }
}

void wg_options_destroy(struct wg_alternative *options, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(options[i].advice);
        wg_frame_clear(&options[i].at);
    }
    free(options);
}
