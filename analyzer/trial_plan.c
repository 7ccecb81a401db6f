#include "analyzer/trial_plan.h"

#include <string.h>

#include "analyzer/program/arrays.h"
#include "base/memory.h"

/* Most promising first, and each whole or not at all. */
static void plan_layouts(const struct wg_report *report, const struct wg_kernel_report *kernel,
                         struct wg_trial_plan *plan)
{
    for (uint64_t rest = kernel->layouts; rest; rest &= rest - 1) {
        uint32_t count = plan->layout_count;
        bool fits = true;
        for (size_t i = 0; i < kernel->use_count && fits; i++) {
            struct wg_layout layout;
            if (!wg_layout_of_use(report, kernel, i, &layout) ||
                layout.array != (uint32_t)__builtin_ctzll(rest) || wg_repeats_array(kernel, i))
                continue;
            fits = count < WG_TRIAL_LAYOUTS && kernel->uses[i].argument_offset >= 0;
            if (fits)
                plan->layouts[count++] = layout;
        }
        plan->layout_count = fits ? count : plan->layout_count;
    }
}

static void plan_outvoted_layouts(const struct wg_report *report,
                                  const struct wg_kernel_report *kernel, struct wg_trial_plan *plan)
{
    for (size_t i = 0; i < kernel->finding_count && plan->layout_count < WG_TRIAL_LAYOUTS; i++) {
        const struct wg_finding *finding = &kernel->findings[i];
        struct wg_layout layout;
        if (!wg_outvoted_layout(report, kernel, finding, &layout))
            continue;
        bool is_new = kernel->uses[finding->use].argument_offset >= 0;
        for (size_t k = 0; k < plan->layout_count; k++)
            is_new &= plan->layouts[k].array != layout.array;
        if (is_new)
            plan->layouts[plan->layout_count++] = layout;
    }
}

static void add_shape(const struct wg_kernel_report *kernel, const uint32_t block[3],
                      struct wg_trial_plan *plan)
{
    bool is_new =
        block[0] > 0 && memcmp(block, kernel->recorded->geometry.block, sizeof *plan->shapes) != 0;
    for (size_t i = 0; i < plan->shape_count; i++)
        is_new &= memcmp(block, plan->shapes[i], sizeof *plan->shapes) != 0;
    if (is_new && plan->shape_count < WG_TRIAL_SHAPES)
        memcpy(plan->shapes[plan->shape_count++], block, sizeof *plan->shapes);
}

static void plan_shapes(const struct wg_kernel_report *kernel, struct wg_trial_plan *plan)
{
    enum { BEST_SHAPES = 2 };
    for (size_t i = 0; i < kernel->option_count; i++)
        add_shape(kernel, kernel->options[i].block, plan);
    for (size_t i = 0; i < kernel->block_shape_count && i < BEST_SHAPES; i++)
        add_shape(kernel, kernel->block_shapes[i].block, plan);
}

struct wg_error *wg_plan_trials(const struct wg_profile *profile, struct wg_class_plan **plans,
                                size_t *count)
{
    struct wg_report *report;
    WG_TRY(wg_report_create(profile, NULL, &report));
    *plans = wg_allocate(report->kernel_count, sizeof **plans);
    *count = 0;
    for (size_t i = 0; i < report->kernel_count; i++) {
        const struct wg_kernel_report *kernel = &report->kernels[i];
        if (kernel->library)
            continue;
        struct wg_class_plan *planned = &(*plans)[(*count)++];
        planned->recorded = kernel->recorded;
        plan_layouts(report, kernel, &planned->plan);
        plan_outvoted_layouts(report, kernel, &planned->plan);
        plan_shapes(kernel, &planned->plan);
    }
    wg_report_destroy(report);
    return NULL;
}
