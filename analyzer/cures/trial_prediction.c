#include "analyzer/cures/trial_prediction.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/cures/block_shapes.h"
#include "analyzer/cures/coarsening.h"
#include "analyzer/cures/loading_ahead.h"
#include "analyzer/cures/relayout.h"
#include "analyzer/cures/resample.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

/* Each step below makes one part of a trial's edit, and is false if the model cannot. */
struct editing {
    const struct wg_kernel_analysis *analysis;
    const struct wg_kernel_report *kernel;
    const struct wg_trial *trial;
    struct wg_variant *variant;
};

static const struct wg_finding *finding_with(const struct wg_kernel_report *kernel, uint32_t cure)
{
    for (size_t i = 0; i < kernel->finding_count; i++)
        if (kernel->findings[i].cures & cure)
            return &kernel->findings[i];
    return NULL;
}

/* Other pointers into the same array follow the one that the layout names. */
static bool move_arrays(const struct editing *editing)
{
    const struct wg_kernel_report *kernel = editing->kernel;
    const struct wg_trial_edit *edit = &editing->trial->edit;
    WG_AUTO_FREE struct wg_layout *each = wg_allocate(kernel->use_count, sizeof *each);
    WG_AUTO_FREE const struct wg_layout **chosen =
        wg_allocate(kernel->use_count, sizeof(const struct wg_layout *));
    for (const struct wg_layout *layout = edit->layouts;
         layout < edit->layouts + edit->layout_count; layout++) {
        const struct wg_array_use *named = kernel->uses;
        while (named < kernel->uses + kernel->use_count &&
               named->argument_offset != layout->pointer_offset)
            named++;
        if (named == kernel->uses + kernel->use_count ||
            (layout->cure != WG_TRIAL_PAD && (!layout->record_bytes || !layout->field_bytes)))
            return false;
        for (size_t i = 0; i < kernel->use_count; i++) {
            if (kernel->uses[i].array != named->array)
                continue;
            each[i] = *layout;
            each[i].start_bytes =
                (int64_t)((uint64_t)layout->start_bytes + named->pointer - kernel->uses[i].pointer);
            chosen[i] = &each[i];
        }
    }
    if (edit->layout_count > 0)
        wg_relayout(editing->analysis, chosen, editing->variant);
    return true;
}

/* The model turns only the arrays that ask for it, and only as they lie today. */
static bool swap_axes(const struct editing *editing)
{
    const struct wg_kernel_analysis *analysis = editing->analysis;
    if (!(editing->trial->edit.cures & WG_CURE(SWAP_AXES)))
        return true;
    if (editing->trial->edit.layout_count > 0 || !finding_with(editing->kernel, WG_CURE(SWAP_AXES)))
        return false;
    for (const struct wg_access_group *group = analysis->groups.items;
         group < analysis->groups.items + analysis->groups.count; group++)
        if (wg_pattern_swapped_axes.matches(analysis, group->sites[0]))
            wg_pattern_swapped_axes.cure(analysis, group, editing->variant);
    wg_resample_lines(analysis, editing->variant);
    return true;
}

static bool is_block(const uint32_t block[WG_DIMENSIONS])
{
    enum { MOST_THREADS = 1024 };
    double threads = (double)block[0] * block[1] * block[2];
    return threads >= 1 && threads <= MOST_THREADS;
}

static bool reshape(const struct editing *editing)
{
    const struct wg_trial_edit *edit = &editing->trial->edit;
    struct wg_block_shape shape = {{edit->block[0], edit->block[1], edit->block[2]}, NAN};
    if (!(edit->cures & (WG_CURE(BLOCK_SHAPE) | WG_CURE(SWAP_AXES))) ||
        memcmp(shape.block, editing->analysis->geometry->block, sizeof shape.block) == 0)
        return true;
    return is_block(shape.block) && wg_adopt_shape(editing->analysis, &shape, editing->variant);
}

/* What a higher limit gains, or a spill loses, is the compiler's doing. */
static bool take_registers(const struct editing *editing)
{
    const struct wg_trial *trial = editing->trial;
    const struct wg_geometry *today = editing->analysis->geometry;
    editing->variant->kernel.geometry.registers =
        trial->registers ? trial->registers : today->registers;
    return trial->local_bytes <= today->local_bytes &&
           !(trial->edit.cures & WG_CURE(REGISTERS) && trial->registers > today->registers);
}

/* What the merged blocks all load from one place is loaded once. */
static void share_loads(const struct editing *editing, uint32_t factor)
{
    const struct wg_kernel_analysis *analysis = editing->analysis;
    enum wg_axis axis = WG_BLOCK_X + editing->trial->edit.coarsen_axis % WG_DIMENSIONS;
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        struct wg_winner step = analysis->walks[site].steps.along[axis];
        if (analysis->trace->sites[site].access == WG_ACCESS_LOAD && wg_is_steady(step) &&
            step.value == 0)
            wg_variant_thin_site(editing->variant, site, factor);
    }
}

/* A grid-stride loop may be given more threads, which the trace says nothing about. */
static bool keeps_threads(const struct editing *editing)
{
    const struct wg_trial_edit *edit = &editing->trial->edit;
    const struct wg_geometry *today = editing->analysis->geometry;
    double ratio = 1;
    for (unsigned axis = 0; axis < WG_DIMENSIONS; axis++)
        ratio *=
            (double)edit->grid[axis] * edit->block[axis] / today->grid[axis] / today->block[axis];
    return ratio < 2;
}

/* Where no store holds a loop's loads back, the model expects nothing of restrict. */
static bool batch_loads(const struct editing *editing)
{
    const struct wg_trial_edit *edit = &editing->trial->edit;
    const struct wg_finding *aliasing =
        edit->cures & WG_CURE(RESTRICT) ? finding_with(editing->kernel, WG_CURE(RESTRICT)) : NULL;
    uint32_t steps = edit->cures & WG_CURE(LOAD_AHEAD) ? edit->ahead_steps : 1;
    uint32_t factor = edit->cures & WG_CURE(COARSEN) ? edit->coarsen_factor : 1;
    if ((aliasing && isnan(aliasing->predicted_share)) || steps - 1 >= WG_LANES ||
        factor - 1 >= WG_LANES)
        return false;
    if (aliasing) {
        uint32_t unrolled =
            wg_restrict_loop(editing->analysis, WG_UNROLLED_STEPS, editing->variant);
        steps = MAX(steps, unrolled);
    }
    if (steps > 1)
        wg_load_ahead(editing->analysis, steps, editing->variant);
    if (factor > 1)
        share_loads(editing, factor);
    return factor == 1 || wg_coarsen(editing->analysis, factor, &editing->variant->kernel);
}

static double predict_trial(const struct wg_kernel_analysis *analysis,
                            const struct wg_kernel_report *kernel, const struct wg_trial *trial,
                            double retiled_scale)
{
    WG_CLEANUP(wg_variant_clear) struct wg_variant variant;
    wg_variant_init(analysis->kernel, &variant);
    const struct editing editing = {analysis, kernel, trial, &variant};
    if (!keeps_threads(&editing) || !move_arrays(&editing) || !swap_axes(&editing) ||
        !reshape(&editing) || !batch_loads(&editing) || !take_registers(&editing))
        return NAN;
    return 1 - wg_predict_variant(analysis, &variant.kernel) *
                   (variant.is_retiled ? retiled_scale : 1) / analysis->prediction.time_us;
}

void wg_predict_trials(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    const struct wg_class *class = kernel->recorded;
    double retiled_scale = analysis->unpriced ? NAN : wg_retiled_scale(analysis);
    kernel->trial_predictions = wg_allocate(class->trial_count, sizeof(double));
#pragma omp taskloop grainsize(1)
    for (size_t i = 0; i < class->trial_count; i++) {
        const struct wg_trial *trial = &class->trials[i];
        kernel->trial_predictions[i] = !analysis->unpriced && wg_trial_accepted(trial)
                                           ? predict_trial(analysis, kernel, trial, retiled_scale)
                                           : NAN;
    }
}
