#include "analyzer/actions/screening.h"

#include <math.h>

#include "base/memory.h"

enum { COSTLIEST_USERS = 4 };

/* A layout is lost if it takes less than this share off each kernel, beyond what other cures would,
 * or if it loses so many times what it gains. The margin is for the cures that would soften a loss.
 */
static const double LEAST_GAIN = 0.03, LOSS_MARGIN = 2;

static uint64_t layouts_with_findings(const struct wg_report *report,
                                      const struct wg_kernel_report *kernel)
{
    uint64_t layouts = 0;
    for (const struct wg_finding *finding = kernel->findings;
         finding < kernel->findings + kernel->finding_count; finding++) {
        if (!finding->is_coalescing || finding->use >= kernel->use_count)
            continue;
        size_t layout = report->arrays[kernel->uses[finding->use].array].layout;
        layouts |= layout == WG_NO_LAYOUT ? 0 : UINT64_C(1) << layout;
    }
    return layouts;
}

uint64_t *wg_deciding_layouts(const struct wg_report *report)
{
    uint64_t *layouts = wg_allocate(report->kernel_count, sizeof *layouts);
    size_t users[WG_MOST_LAYOUTS] = {0};
    for (size_t i = 0; i < report->kernel_count; i++) {
        layouts[i] = layouts_with_findings(report, &report->kernels[i]);
        for (uint64_t rest = report->kernels[i].layouts & ~layouts[i]; rest; rest &= rest - 1)
            layouts[i] |= users[__builtin_ctzll(rest)]++ < COSTLIEST_USERS ? rest & -rest : 0;
    }
    return layouts;
}

/* With the best cures on top; NAN if it has not been priced. */
static double time_share_with(const struct wg_kernel_report *kernel, uint64_t layout)
{
    double share = NAN;
    for (size_t i = 0; i < kernel->option_count; i++)
        if (kernel->options[i].layouts == layout && kernel->options[i].evidence != WG_BOUND)
            share = fmin(share, kernel->options[i].time_share);
    return share;
}

static bool is_promising(const struct wg_report *report, uint64_t layout)
{
    double gain_us = 0, loss_us = 0;
    for (const struct wg_kernel_report *kernel = report->kernels;
         kernel < report->kernels + report->kernel_count; kernel++) {
        if (kernel->layouts & layout && kernel->recorded->trial_count > 0)
            return true;
        double share = time_share_with(kernel, layout);
        double otherwise = fmin(1, kernel->predicted_remapped_us / kernel->prediction.time_us);
        gain_us += otherwise - share >= LEAST_GAIN ? (otherwise - share) * kernel->total_us : 0;
        loss_us += share > 1 ? (share - 1) * kernel->total_us : 0;
    }
    return LOSS_MARGIN * gain_us > loss_us;
}

uint64_t wg_promising_layouts(const struct wg_report *report)
{
    uint64_t layouts = 0;
    for (size_t i = 0; i < report->layout_count; i++)
        layouts |= (uint64_t)is_promising(report, UINT64_C(1) << i) << i;
    return layouts;
}
