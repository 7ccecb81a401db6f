#include "analyzer/actions/estimate.h"

#include <math.h>

bool wg_option_stands(const struct wg_kernel_report *kernel, const struct wg_alternative *option)
{
    return kernel->is_model_trusted && !(option->cures & kernel->refuted_cures) &&
           option->cures & ~kernel->tried_cures;
}

static const struct wg_alternative *find(const struct wg_kernel_report *kernel, uint64_t layouts,
                                         uint32_t cures, bool is_measured)
{
    for (const struct wg_alternative *option = kernel->options;
         option < kernel->options + kernel->option_count; option++)
        if (option->layouts == layouts && option->cures == cures &&
            (option->evidence == WG_MEASURED) == is_measured)
            return option;
    return NULL;
}

static struct wg_estimate estimate_layouts(const struct wg_kernel_report *kernel, uint64_t layouts)
{
    const struct wg_alternative *option = layouts ? find(kernel, layouts, 0, true) : NULL;
    if (option || !layouts)
        return (struct wg_estimate){option ? option->time_share : 1, WG_MEASURED, NULL, false};
    if (layouts & (layouts - 1)) {
        struct wg_estimate first = estimate_layouts(kernel, layouts & -layouts);
        struct wg_estimate rest = estimate_layouts(kernel, layouts & (layouts - 1));
        return (struct wg_estimate){first.time_share * rest.time_share, WG_PREDICTED, NULL,
                                    first.is_unknown || rest.is_unknown};
    }
    option = find(kernel, layouts, 0, false);
    if (option && kernel->is_model_trusted)
        return (struct wg_estimate){option->time_share, WG_PREDICTED, NULL, false};
    return (struct wg_estimate){option ? fmax(option->time_share, 1) : 1, WG_PREDICTED, NULL, true};
}

static bool is_allowed(const struct wg_kernel_report *kernel, const struct wg_alternative *option,
                       struct wg_edits edits)
{
    if (!option->cures || option->layouts & ~edits.layouts || option->evidence == WG_BOUND)
        return false;
    if (option->evidence == WG_MEASURED)
        return !(option->cures & ~edits.proven);
    return !(option->cures & ~edits.predicted) && wg_option_stands(kernel, option);
}

/* An option for fewer layouts than are in place takes their loss, and none of their gain. One of
 * the model's takes the amount by which a trial showed it too hopeful about the layouts. */
static double adjust(const struct wg_kernel_report *kernel, const struct wg_alternative *option,
                     double layouts_share)
{
    const struct wg_alternative *modelled =
        option->evidence == WG_MEASURED ? NULL : find(kernel, option->layouts, 0, false);
    double assumed =
        modelled ? modelled->time_share : estimate_layouts(kernel, option->layouts).time_share;
    return option->time_share * fmax(1, layouts_share / assumed);
}

/* Whether more is known of an option's cures with these layouts than it says itself. A trial that
 * made only some of them there counts: the same load-ahead may gain far less in another layout. */
static bool is_superseded(const struct wg_kernel_report *kernel,
                          const struct wg_alternative *option, uint64_t layouts)
{
    if (option->evidence != WG_MEASURED)
        return find(kernel, layouts, option->cures, false);
    for (const struct wg_alternative *other = kernel->options;
         other < kernel->options + kernel->option_count; other++)
        if (other->layouts == layouts && other->evidence == WG_MEASURED &&
            other->cures & option->cures)
            return true;
    return false;
}

struct wg_estimate wg_estimate(const struct wg_kernel_report *kernel, struct wg_edits edits)
{
    edits.layouts &= kernel->layouts;
    const struct wg_estimate plain = estimate_layouts(kernel, edits.layouts);
    struct wg_estimate best = plain;
    for (const struct wg_alternative *option = kernel->options;
         option < kernel->options + kernel->option_count; option++) {
        bool is_exact = option->layouts == edits.layouts;
        if (!is_allowed(kernel, option, edits) ||
            (!is_exact && is_superseded(kernel, option, edits.layouts)))
            continue;
        double share = adjust(kernel, option, plain.time_share);
        if (share < best.time_share)
            best = (struct wg_estimate){share, is_exact ? option->evidence : WG_PREDICTED, option,
                                        plain.is_unknown && !is_exact};
    }
    return best;
}
