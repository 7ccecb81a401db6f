#include "analyzer/actions/actions.h"

#include <math.h>
#include <string.h>

#include "analyzer/actions/edit_plan.h"
#include "analyzer/actions/fusion.h"
#include "analyzer/actions/host.h"
#include "analyzer/kernel_analysis.h"
#include "analyzer/program/libraries.h"
#include "base/memory.h"

/* Bounds only fill a list that is shorter than this. */
enum { SHORT_LIST = 10 };

static double saving_us(const struct wg_edit_plan *plan, const struct wg_function_edits *function,
                        const struct wg_bundle *bundle)
{
    return wg_function_time_us(plan, function, wg_function_edits_with(plan, function, NULL)) -
           wg_function_time_us(plan, function, wg_function_edits_with(plan, function, bundle));
}

/* A cure that a trial proved worthwhile goes before what the model promises for the same kernel. */
static bool must_wait(const struct wg_edit_plan *plan, const struct wg_bundle *bundle)
{
    if (bundle->layouts || bundle->members->is_proven)
        return false;
    struct wg_member proven = {bundle->members->function, true};
    return saving_us(plan, proven.function,
                     &(struct wg_bundle){.members = &proven, .member_count = 1}) >=
           WG_WORTHWHILE_SHARE * proven.function->total_us;
}

static double bundle_saving_us(const struct wg_edit_plan *plan, const struct wg_bundle *bundle)
{
    if (!bundle->layouts)
        return saving_us(plan, bundle->members->function, bundle);
    double saved_us = 0;
    for (size_t i = 0; i < plan->function_count; i++)
        if (plan->functions[i].layouts & bundle->layouts)
            saved_us += saving_us(plan, &plan->functions[i], bundle);
    return saved_us;
}

static struct wg_bundle *next_bundle(const struct wg_edit_plan *plan)
{
    struct wg_bundle *best = NULL;
    double most_us = 0;
    for (size_t i = 0; i < plan->bundle_count; i++) {
        struct wg_bundle *bundle = &plan->bundles[i];
        double saved_us =
            bundle->is_settled || must_wait(plan, bundle) ? 0 : bundle_saving_us(plan, bundle);
        best = saved_us > most_us ? bundle : best;
        most_us = fmax(most_us, saved_us);
    }
    return best;
}

/* A proven gain is worth a line even where its kernel hardly matters. */
static bool is_worth_listing(const struct wg_report *report, const struct wg_action *action)
{
    double busy_us = report->total_us + fmax(report->time.copy_us, 0);
    const struct wg_changed_kernel *kernel = action->kernels;
    if (action->cures >= WG_CURE(PIN_MEMORY))
        busy_us = INFINITY;
    return action->saved_us > 0 &&
           (action->saved_us >= WG_HEADLINE_SHARE * fmin(busy_us, wg_run_us(report)) ||
            (action->evidence == WG_MEASURED && kernel &&
             kernel->after_us <= (1 - WG_WORTHWHILE_SHARE) * kernel->before_us));
}

/* Takes the action over. */
static bool list(struct wg_report *report, struct wg_action action)
{
    if (!is_worth_listing(report, &action)) {
        wg_action_clear(&action);
        return false;
    }
    action.is_in_headline =
        action.evidence != WG_BOUND && action.saved_us >= WG_HEADLINE_SHARE * wg_run_us(report);
    *WG_APPEND(report->actions, report->action_count) = action;
    return true;
}

static void list_bundles(struct wg_edit_plan *plan)
{
    for (struct wg_bundle *bundle; (bundle = next_bundle(plan));) {
        bundle->is_settled = true;
        if (!list(plan->report, wg_describe_bundle(plan, bundle)))
            continue;
        for (size_t i = 0; i < bundle->member_count; i++) {
            struct wg_function_edits *function = bundle->members[i].function;
            function->made = wg_function_edits_with(plan, function, bundle);
        }
        plan->made_layouts |= bundle->layouts;
    }
}

/* A kernel is fused once, so that the savings add up. */
static void list_fusions(const struct wg_edit_plan *plan)
{
    enum { MOST_CONSUMERS = 256 };
    struct wg_report *report = plan->report;
    WG_AUTO_FREE bool *is_fused = wg_allocate(report->kernel_count, sizeof *is_fused);
    for (size_t i = 0; i < report->kernel_count && i < MOST_CONSUMERS; i++)
        if (list(report, wg_fuse_pair_action(plan, i, is_fused)))
            is_fused[i] = is_fused[wg_kernel_index(report, report->kernels[i].earlier->class)] =
                true;
    list(report, wg_fuse_chains_action(report, wg_library_cupy));
    list(report, wg_fuse_chains_action(report, wg_library_pytorch));
}

static void list_host_actions(struct wg_report *report)
{
    list(report, wg_drop_copy_action(report, false));
    if (!list(report, wg_pin_memory_action(report, false)))
        list(report, wg_pin_memory_action(report, true));
    list(report, wg_drop_copy_action(report, true));
    list(report, wg_graph_action(report, list(report, wg_drop_sync_action(report))));
}

/* The headline, then small gains, then bounds. */
static int group_of(const struct wg_action *action)
{
    return action->is_in_headline ? 0 : action->evidence == WG_BOUND ? 2 : 1;
}

/* Whether `later` was priced on top of `earlier`. */
static bool builds_on(const struct wg_action *later, const struct wg_action *earlier)
{
    for (size_t i = 0; i < later->kernel_count; i++)
        for (size_t k = 0; k < earlier->kernel_count; k++)
            if (strcmp(later->kernels[i].name, earlier->kernels[k].name) == 0)
                return true;
    return later->cures == WG_CURE(GRAPH) && earlier->cures == WG_CURE(DROP_SYNC);
}

static bool may_pass(const struct wg_action *later, const struct wg_action *earlier)
{
    if (group_of(later) != group_of(earlier))
        return group_of(later) < group_of(earlier);
    return later->saved_us > earlier->saved_us &&
           (later->evidence == WG_BOUND || !builds_on(later, earlier));
}

/* By saving, but none before one that it builds on. They come in the order of their pricing. */
static void sort_actions(struct wg_report *report)
{
    struct wg_action *actions = report->actions;
    for (size_t i = 1; i < report->action_count; i++) {
        struct wg_action moving = actions[i];
        size_t place = i;
        for (; place > 0 && may_pass(&moving, &actions[place - 1]); place--)
            actions[place] = actions[place - 1];
        actions[place] = moving;
    }
}

void wg_plan_actions(struct wg_report *report)
{
    struct wg_edit_plan plan = wg_edit_plan_create(report);
    wg_edit_plan_choose(&plan);
    list_bundles(&plan);
    list_fusions(&plan);
    list_host_actions(report);
    for (size_t i = 0; i < plan.function_count; i++)
        list(report, wg_describe_bound(&plan, &plan.functions[i]));
    wg_edit_plan_clear(&plan);
    sort_actions(report);
    while (report->action_count > SHORT_LIST &&
           report->actions[report->action_count - 1].evidence == WG_BOUND)
        wg_action_clear(&report->actions[--report->action_count]);
}

bool wg_report_shows(const struct wg_report *report, const struct wg_action *action)
{
    if (report->kernel_count >= report->profile->class_count)
        return true;
    for (size_t i = 0; i < action->kernel_count; i++)
        for (size_t k = 0; k < report->kernel_count; k++)
            if (strcmp(action->kernels[i].name, report->kernels[k].name) == 0)
                return true;
    return false;
}

struct wg_headline wg_headline_of(const struct wg_report *report)
{
    struct wg_headline headline = {0};
    for (size_t i = 0; i < report->action_count && report->actions[i].is_in_headline; i++) {
        const struct wg_action *action = &report->actions[i];
        if (!wg_report_shows(report, action))
            continue;
        headline.action_count++;
        headline.saved_us += action->saved_us;
        headline.measured_us += action->evidence == WG_MEASURED ? action->saved_us : 0;
    }
    return headline;
}
