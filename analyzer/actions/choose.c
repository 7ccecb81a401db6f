/* Decides where the program should end up: its layouts first, then each function's cures. */
#include <math.h>
#include <sys/param.h>

#include "analyzer/actions/edit_plan.h"
#include "analyzer/kernel_analysis.h"
#include "base/memory.h"

/* Each cure is work, and must take these shares off the time that is left, and off today's. */
static const double CURE_WORTH = 0.04, CURE_WORTH_TODAY = 0.005;

/* These rewrite the kernel's body, and count for half as much work again. */
static const uint32_t REWRITES = WG_CURE(COARSEN) | WG_CURE(LOAD_AHEAD);

/* Where a trial and the model compete, this share of a predicted saving counts. */
static const double PREDICTION_WORTH = 0.75;

/* Two edits belong together if one saves this many times as much once the other is made. */
static const double SYNERGY = 1.1;

/* Cures that only adjust a kernel to its new layout. */
static const uint32_t ADJUSTMENTS = WG_CURE(BLOCK_SHAPE) | WG_CURE(RESTRICT) | WG_CURE(REGISTERS) |
                                    WG_CURE(COARSEN) | WG_CURE(LOAD_AHEAD);

/* The costliest functions, and of each the costliest classes, propose cures. */
enum { MOST_FUNCTIONS = 256, MOST_PROPOSERS = 4 };

/* A function's time with the best cures that these layouts allow. */
static double judge(const struct wg_edit_plan *plan, const struct wg_function_edits *function,
                    uint64_t layouts)
{
    double time_us = 0;
    for (size_t i = 0; i < function->kernel_count; i++) {
        const struct wg_kernel_report *kernel = &plan->report->kernels[function->kernels[i]];
        double proven =
            wg_estimate(kernel, (struct wg_edits){layouts, ~function->vetoed, 0}).time_share;
        double best =
            wg_estimate(kernel, (struct wg_edits){layouts, ~function->vetoed, ~function->vetoed})
                .time_share;
        time_us += kernel->total_us * (proven - PREDICTION_WORTH * (proven - best));
    }
    return time_us;
}

static bool is_worthwhile(const struct wg_edit_plan *plan, uint64_t layout)
{
    double net_us = 0, helped_us = 0;
    for (size_t i = 0; i < plan->report->kernel_count; i++)
        if (plan->report->kernels[i].refuted_layouts & layout)
            return false;
    for (size_t i = 0; i < plan->function_count; i++) {
        const struct wg_function_edits *function = &plan->functions[i];
        if (!(function->layouts & layout))
            continue;
        double before_us = judge(plan, function, plan->chosen_layouts);
        double saved_us = before_us - judge(plan, function, plan->chosen_layouts | layout);
        net_us += saved_us;
        helped_us += saved_us > CURE_WORTH * before_us ? before_us : 0;
    }
    return helped_us > 0 && net_us > WG_WORTHWHILE_SHARE * helped_us;
}

/* Of the sets of cures that its options have, the one that is most worth making on top of `edits`.
 */
static uint32_t choose_cures(const struct wg_edit_plan *plan,
                             const struct wg_function_edits *function, struct wg_edits edits,
                             bool is_proven)
{
    const struct wg_kernel_report *kernels = plan->report->kernels;
    double least_us = wg_function_time_us(plan, function, edits);
    if (!is_proven) {
        double launches = (double)kernels[*function->kernels].recorded->launches;
        least_us -=
            fmax((WG_WORTHWHILE_SHARE - CURE_WORTH) * least_us, WG_RESOLUTION_US * launches);
    }
    uint32_t best = 0;
    for (size_t i = 0; i < MIN(function->kernel_count, MOST_PROPOSERS); i++) {
        const struct wg_kernel_report *kernel = &kernels[function->kernels[i]];
        for (const struct wg_alternative *option = kernel->options;
             option < kernel->options + kernel->option_count; option++) {
            if ((option->evidence == WG_MEASURED) != is_proven || option->cures & function->vetoed)
                continue;
            *(is_proven ? &edits.proven : &edits.predicted) = option->cures;
            double time_us = wg_function_time_us(plan, function, edits);
            double work = __builtin_popcount(option->cures) +
                          0.5 * __builtin_popcount(option->cures & REWRITES);
            time_us += work * (CURE_WORTH * time_us + CURE_WORTH_TODAY * function->total_us);
            if (option->cures && time_us < least_us) {
                least_us = time_us;
                best = option->cures;
            }
        }
    }
    return best;
}

/* A predicted cure does not build on the proven ones, but ends at the same time without them. Where
 * they make the lesser part of the way, they would only be work that is thrown away. */
static bool is_overtaken(const struct wg_edit_plan *plan, const struct wg_function_edits *function)
{
    uint64_t layouts = plan->chosen_layouts;
    double today_us = wg_function_time_us(plan, function, (struct wg_edits){.layouts = layouts});
    double proven_us =
        wg_function_time_us(plan, function, (struct wg_edits){layouts, function->proven, 0});
    double predicted_us =
        wg_function_time_us(plan, function, (struct wg_edits){layouts, 0, function->predicted});
    return proven_us - predicted_us > today_us - proven_us;
}

static double layout_saving_us(const struct wg_edit_plan *plan,
                               const struct wg_function_edits *function, uint64_t layout)
{
    return function->total_us -
           wg_function_time_us(plan, function, (struct wg_edits){.layouts = layout});
}

static bool wants_layout(const struct wg_report *report, const struct wg_function_edits *function,
                         uint64_t layout)
{
    const struct wg_kernel_report *kernel = &report->kernels[*function->kernels];
    for (const struct wg_finding *finding = kernel->findings;
         finding < kernel->findings + kernel->finding_count; finding++)
        if (finding->wants_layout && report->arrays[kernel->uses[finding->use].array].layout ==
                                         (size_t)__builtin_ctzll(layout))
            return true;
    return false;
}

/* Whether a function's cures are part of the edit of a layout: because they adjust it to the
 * layout, or because listing the layout first would promise too little of it, or a loss. */
static bool joins_layout(const struct wg_edit_plan *plan, struct wg_member member, uint64_t layout)
{
    const struct wg_function_edits *function = member.function;
    uint32_t cures = member.is_proven ? function->proven : function->predicted;
    struct wg_edits without = {0, member.is_proven ? 0 : function->proven, 0};
    struct wg_edits with = {0, function->proven, member.is_proven ? 0 : cures};
    double alone_us =
        wg_function_time_us(plan, function, without) - wg_function_time_us(plan, function, with);
    without.layouts = with.layouts = layout;
    double after_us =
        wg_function_time_us(plan, function, without) - wg_function_time_us(plan, function, with);
    double all_us = 0, others_us = 0;
    for (const struct wg_function_edits *other = plan->functions;
         other < plan->functions + plan->function_count; other++) {
        double saved_us = other->layouts & layout ? layout_saving_us(plan, other, layout) : 0;
        all_us += saved_us;
        others_us += other == function ? 0 : fmax(saved_us, 0);
    }
    bool is_needed = after_us > SYNERGY * alone_us && (after_us > all_us || alone_us <= 0);
    bool reshapes = cures & WG_CURE(BLOCK_SHAPE) && wants_layout(plan->report, function, layout);
    bool is_only_winner =
        others_us < WG_WORTHWHILE_SHARE * all_us && layout_saving_us(plan, function, layout) > 0;
    if (cures & ~ADJUSTMENTS)
        return is_needed && after_us > all_us;
    return is_needed || (after_us > 0 && (reshapes || is_only_winner));
}

/* The layouts' bundles come first. */
static void bundle_cures(struct wg_edit_plan *plan, struct wg_member member)
{
    struct wg_bundle *bundle = NULL;
    for (size_t i = 0; !bundle && i < plan->bundle_count && plan->bundles[i].layouts; i++)
        if (plan->bundles[i].layouts & member.function->layouts &&
            joins_layout(plan, member, plan->bundles[i].layouts))
            bundle = &plan->bundles[i];
    if (!bundle)
        bundle = WG_APPEND(plan->bundles, plan->bundle_count);
    *WG_APPEND(bundle->members, bundle->member_count) = member;
}

void wg_edit_plan_choose(struct wg_edit_plan *plan)
{
    for (size_t i = 0; i < plan->report->layout_count; i++) {
        uint64_t layout = UINT64_C(1) << i;
        if (!is_worthwhile(plan, layout)) {
            wg_explain_refusal(plan, i);
            continue;
        }
        plan->chosen_layouts |= layout;
        WG_APPEND(plan->bundles, plan->bundle_count)->layouts = layout;
    }
    for (size_t i = 0; i < MIN(plan->function_count, MOST_FUNCTIONS); i++) {
        struct wg_function_edits *function = &plan->functions[i];
        struct wg_edits edits = {.layouts = plan->chosen_layouts};
        edits.proven = function->proven = choose_cures(plan, function, edits, true);
        function->predicted = choose_cures(plan, function, edits, false);
        if (function->predicted && is_overtaken(plan, function))
            function->proven = 0;
        if (function->proven)
            bundle_cures(plan, (struct wg_member){function, true});
        if (function->predicted)
            bundle_cures(plan, (struct wg_member){function, false});
    }
}
