#include "analyzer/actions/edit_plan.h"

#include <string.h>

#include "base/compare.h"
#include "base/memory.h"

double wg_function_time_us(const struct wg_edit_plan *plan,
                           const struct wg_function_edits *function, struct wg_edits edits)
{
    double time_us = 0;
    for (size_t i = 0; i < function->kernel_count; i++) {
        const struct wg_kernel_report *kernel = &plan->report->kernels[function->kernels[i]];
        time_us += kernel->total_us * wg_estimate(kernel, edits).time_share;
    }
    return time_us;
}

struct wg_edits wg_function_edits_with(const struct wg_edit_plan *plan,
                                       const struct wg_function_edits *function,
                                       const struct wg_bundle *bundle)
{
    struct wg_edits edits = function->made;
    edits.layouts = plan->made_layouts | (bundle ? bundle->layouts : 0);
    for (size_t i = 0; bundle && i < bundle->member_count; i++) {
        if (bundle->members[i].function != function)
            continue;
        if (bundle->members[i].is_proven)
            edits.proven = function->proven;
        else
            edits.predicted = function->predicted;
    }
    return edits;
}

static int compare_names(const void *left, const void *right, void *context)
{
    const struct wg_kernel_report *kernels = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = strcmp(kernels[a].name, kernels[b].name);
    return order ? order : WG_COMPARE(a, b);
}

static int compare_times(const void *left, const void *right)
{
    const struct wg_function_edits *a = left, *b = right;
    return a->total_us != b->total_us ? WG_COMPARE(b->total_us, a->total_us)
                                      : WG_COMPARE(*a->kernels, *b->kernels);
}

struct wg_edit_plan wg_edit_plan_create(struct wg_report *report)
{
    size_t *order = wg_allocate(report->kernel_count, sizeof *order);
    struct wg_edit_plan plan = {report, .by_function = order};
    for (size_t i = 0; i < report->kernel_count; i++)
        order[i] = i;
    qsort_r(order, report->kernel_count, sizeof *order, compare_names, report->kernels);
    struct wg_function_edits *function = NULL;
    for (size_t i = 0; i < report->kernel_count; i++) {
        const struct wg_kernel_report *kernel = &report->kernels[order[i]];
        if (!function || strcmp(kernel->name, report->kernels[order[i - 1]].name) != 0) {
            function = WG_APPEND(plan.functions, plan.function_count);
            function->kernels = &order[i];
        }
        function->kernel_count++;
        function->total_us += kernel->total_us;
        function->layouts |= kernel->layouts;
        function->vetoed |= kernel->unsafe_cures;
    }
    if (plan.functions)
        qsort(plan.functions, plan.function_count, sizeof *function, compare_times);
    return plan;
}

void wg_edit_plan_clear(struct wg_edit_plan *plan)
{
    for (size_t i = 0; i < plan->bundle_count; i++)
        free(plan->bundles[i].members);
    free(plan->bundles);
    free(plan->functions);
    free(plan->by_function);
}
