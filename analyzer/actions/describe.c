/* Makes an action of a bundle of edits: what it changes in each kernel, and its words. */
#include <math.h>
#include <string.h>

#include "analyzer/actions/edit_plan.h"
#include "analyzer/actions/edits.h"
#include "analyzer/kernel_analysis.h"
#include "analyzer/quantity.h"
#include "analyzer/sentences.h"
#include "base/compare.h"
#include "base/memory.h"

/* An action counts as measured while predictions make up less than this share of its changes. */
static const double TOLERATED_PREDICTED_SHARE = 0.05;

/* A trial whose baseline is further than this from the time in the program gets a warning. */
static const double TOLERATED_BASELINE_MISS = 0.25;

/* What a bundle does to one function. */
struct change {
    struct wg_changed_kernel kernel;
    double saved_us;
    double moved_us,
        predicted_us; /* Gains and losses alike; and the part that no trial measured. */
    bool is_unknown;
    const struct wg_kernel_report *leader; /* The class that gains most by a new option. */
    const struct wg_alternative *option;
    uint32_t earlier_cures; /* That the leader has already. */
};

static struct change find_change(const struct wg_edit_plan *plan,
                                 const struct wg_function_edits *function,
                                 const struct wg_bundle *bundle)
{
    struct wg_edits now = wg_function_edits_with(plan, function, NULL);
    struct wg_edits next = wg_function_edits_with(plan, function, bundle);
    struct change change = {0};
    double most_us = -INFINITY;
    bool is_all_measured = true;
    for (size_t i = 0; i < function->kernel_count; i++) {
        const struct wg_kernel_report *kernel = &plan->report->kernels[function->kernels[i]];
        struct wg_estimate before = wg_estimate(kernel, now), after = wg_estimate(kernel, next);
        double saved_us = kernel->total_us * (before.time_share - after.time_share);
        change.kernel.name = kernel->name;
        change.kernel.label = kernel->label;
        change.kernel.launches += kernel->recorded->launches;
        change.kernel.before_us += kernel->total_us * before.time_share;
        change.saved_us += saved_us;
        change.moved_us += fabs(saved_us);
        change.predicted_us +=
            before.evidence == WG_MEASURED && after.evidence == WG_MEASURED ? 0 : fabs(saved_us);
        is_all_measured &= after.evidence == WG_MEASURED;
        change.is_unknown |= after.is_unknown && kernel->layouts & bundle->layouts;
        if (after.option && after.option != before.option && saved_us > most_us) {
            most_us = saved_us;
            change.leader = kernel;
            change.option = after.option;
            change.earlier_cures = before.option ? before.option->cures : 0;
        }
    }
    double launches = fmax((double)change.kernel.launches, 1);
    change.kernel.after_us = (change.kernel.before_us - change.saved_us) / launches;
    change.kernel.before_us /= launches;
    bool is_measured = (is_all_measured && change.predicted_us == 0) ||
                       change.predicted_us < TOLERATED_PREDICTED_SHARE * change.moved_us;
    change.kernel.evidence = is_measured && !change.is_unknown ? WG_MEASURED : WG_PREDICTED;
    return change;
}

static void locate_option(const struct wg_profile *profile, const struct wg_kernel_report *kernel,
                          const struct wg_alternative *option, struct wg_action *action)
{
    const struct wg_call_site *call = kernel->recorded->call;
    for (size_t i = 0; option->trial && i < option->trial->edit.loop_count; i++) {
        const struct wg_trial_line *loop = &option->trial->edit.loops[i];
        if (loop->line)
            wg_action_locate(profile, loop->file, loop->line, 0, action);
    }
    bool changes_launch =
        option->cures & (WG_CURE(BLOCK_SHAPE) | WG_CURE(SWAP_AXES) | WG_CURE(COARSEN));
    if (kernel->definition.file &&
        (changes_launch || !option->at.file || option->cures & WG_CURE(RESTRICT)))
        wg_action_locate(profile, kernel->definition.file, kernel->definition.line, 0, action);
    wg_action_locate(profile, option->at.file, option->at.line, option->offset, action);
    if (call && call->file && changes_launch)
        wg_action_locate(profile, call->file, call->line, 0, action);
}

static void note_trial(const struct wg_kernel_report *kernel, const struct wg_trial *trial,
                       struct wg_action *action)
{
    if (trial->result == WG_TRIAL_CLOSE)
        wg_notes_add(&action->notes,
                     "%s does not repeat its own results exactly, and the trial's were within "
                     "that spread.",
                     kernel->label);
    double miss_us = fabs(trial->baseline_us - kernel->measured_us);
    if (miss_us > fmax(TOLERATED_BASELINE_MISS * kernel->measured_us, 2 * WG_RESOLUTION_US))
        wg_notes_add(&action->notes,
                     "In the trial %s took %s before the edit, but in the program %s, so its gain "
                     "there may differ.",
                     kernel->label, wg_quantity_time(trial->baseline_us).text,
                     wg_quantity_time(kernel->measured_us).text);
}

/* Returns the advice, which the caller frees. */
static char *take_option(const struct wg_profile *profile, const struct wg_kernel_report *kernel,
                         const struct wg_alternative *option, struct wg_action *action)
{
    wg_action_add_cures(option->cures, action);
    if (kernel->language == WG_TRITON) /* They speak of threads, which Triton looks after. */
        wg_notes_clear(&action->conditions);
    locate_option(profile, kernel, option, action);
    if (!option->trial)
        return wg_format("%s", option->advice);
    note_trial(kernel, option->trial, action);
    char *advice = wg_edit_advice(profile, kernel, option->trial);
    return advice ? advice : wg_format("%s", "");
}

/* The names of a layout's arrays. The caller frees the list. */
static char *name_arrays(const struct wg_report *report, size_t layout, struct wg_notes *names)
{
    for (size_t i = 0; i < report->array_count; i++)
        if (report->arrays[i].layout == layout)
            wg_notes_add(names, "%s", report->arrays[i].name);
    return wg_sentence_names(names);
}

static void locate_layout(const struct wg_report *report, const struct wg_kernel_report *kernel,
                          size_t layout, struct wg_action *action)
{
    for (size_t i = 0; i < kernel->finding_count; i++) {
        const struct wg_finding *finding = &kernel->findings[i];
        if (finding->is_coalescing && finding->use < kernel->use_count &&
            finding->location_count > 0 &&
            report->arrays[kernel->uses[finding->use].array].layout == layout) {
            const struct wg_location *worst = finding->locations;
            wg_action_locate(report->profile, worst->at.file, worst->at.line, worst->offset,
                             action);
            return;
        }
    }
    if (kernel->definition.file)
        wg_action_locate(report->profile, kernel->definition.file, kernel->definition.line, 0,
                         action);
}

/* Kernels that need the same edit share a sentence. */
static void advise_adjustments(const struct wg_profile *profile, const struct change *changes,
                               size_t count, struct wg_action *action)
{
    WG_AUTO_FREE char **advice = wg_allocate(count, sizeof *advice);
    for (size_t i = 0; i < count; i++)
        if (changes[i].option && changes[i].option->cures & ~changes[i].earlier_cures)
            advice[i] = take_option(profile, changes[i].leader, changes[i].option, action);
    for (size_t i = 0; i < count; i++) {
        WG_AUTO_FREE char *text = advice[i];
        WG_CLEANUP(wg_notes_clear) struct wg_notes labels = {0};
        for (size_t k = i; text && k < count; k++) {
            if (!advice[k] || strcmp(advice[k], text) != 0)
                continue;
            wg_notes_add(&labels, "%s", changes[k].kernel.label);
            if (k > i)
                free(advice[k]);
            advice[k] = NULL;
        }
        WG_AUTO_FREE char *list = wg_sentence_list(&labels);
        if (text)
            wg_notes_add(&action->steps, "With it, in %s: %s", list, text);
    }
}

static void describe_layout(const struct wg_report *report, size_t layout,
                            const struct change *changes, size_t count, struct wg_action *action)
{
    WG_AUTO_FREE char *arrays = name_arrays(report, layout, &action->arrays);
    action->title = wg_layout_title(&report->layouts[layout], arrays, action->arrays.count > 1);
    action->advice = wg_layout_advice(&report->layouts[layout], arrays);
    action->cures = WG_CURE_BIT(report->layouts[layout].layout.cure);
    wg_notes_add(&action->conditions,
                 "Everything that uses the data changes with it: each of these "
                 "kernels, and the host where it fills or reads a copy.");
    WG_CLEANUP(wg_notes_clear) struct wg_notes unknown = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < report->kernel_count; k++)
            if (report->kernels[k].name == changes[i].kernel.name)
                locate_layout(report, &report->kernels[k], layout, action);
        if (changes[i].is_unknown)
            wg_notes_add(&unknown, "%s", changes[i].kernel.label);
    }
    advise_adjustments(report->profile, changes, count, action);
    WG_AUTO_FREE char *list = wg_sentence_list(&unknown);
    if (unknown.count > 0)
        wg_notes_add(&action->notes, "What it does to %s is unknown, and counts as no gain.", list);
    if (report->traced_share < 1 - WG_WORTHWHILE_SHARE)
        wg_notes_add(&action->notes, "Kernels that were not traced may use these arrays too, and "
                                     "what they would lose is not counted.");
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = WG_COMPARE(b->saved_us, a->saved_us);
    return order ? order : strcmp(a->kernel.name, b->kernel.name);
}

/* By saving. The caller frees them. */
static struct change *find_changes(const struct wg_edit_plan *plan, const struct wg_bundle *bundle,
                                   size_t *count)
{
    struct change *changes = NULL;
    *count = 0;
    for (const struct wg_function_edits *function = plan->functions;
         function < plan->functions + plan->function_count; function++)
        if (bundle->layouts ? function->layouts & bundle->layouts
                            : bundle->members && function == bundle->members->function)
            *WG_APPEND(changes, *count) = find_change(plan, function, bundle);
    if (changes)
        qsort(changes, *count, sizeof *changes, compare_changes);
    return changes;
}

static enum wg_evidence weigh_evidence(const struct change *changes, size_t count)
{
    double moved_us = 0, doubtful_us = 0;
    for (const struct change *change = changes; change < changes + count; change++) {
        moved_us += change->moved_us;
        doubtful_us += change->is_unknown
                           ? change->kernel.before_us * (double)change->kernel.launches
                           : change->predicted_us;
    }
    return doubtful_us <= TOLERATED_PREDICTED_SHARE * moved_us ? WG_MEASURED : WG_PREDICTED;
}

static char *title_of(const struct wg_kernel_report *kernel, const struct wg_alternative *option)
{
    return option->deed ? wg_format("%s in %s", option->deed, kernel->label)
                        : wg_edit_title(option->cures, kernel);
}

struct wg_action wg_describe_bundle(const struct wg_edit_plan *plan, const struct wg_bundle *bundle)
{
    size_t count;
    WG_AUTO_FREE struct change *changes = find_changes(plan, bundle, &count);
    struct wg_action action = {.evidence = weigh_evidence(changes, count)};
    for (size_t i = 0; i < count; i++) {
        action.saved_us += changes[i].saved_us;
        *WG_APPEND(action.kernels, action.kernel_count) = changes[i].kernel;
    }
    if (bundle->layouts) {
        describe_layout(plan->report, __builtin_ctzll(bundle->layouts), changes, count, &action);
    } else if (count > 0 && changes->option) {
        action.advice =
            take_option(plan->report->profile, changes->leader, changes->option, &action);
        action.title = title_of(changes->leader, changes->option);
    }
    return action;
}

struct wg_action wg_describe_bound(const struct wg_edit_plan *plan,
                                   const struct wg_function_edits *function)
{
    const struct wg_kernel_report *kernel = &plan->report->kernels[*function->kernels];
    struct wg_edits now = wg_function_edits_with(plan, function, NULL);
    const struct wg_alternative *best = NULL;
    for (const struct wg_alternative *option = kernel->options;
         option < kernel->options + kernel->option_count; option++)
        if (option->evidence == WG_BOUND && option->layouts == (now.layouts & kernel->layouts) &&
            wg_option_stands(kernel, option) && (!best || option->time_share < best->time_share))
            best = option;
    double share = wg_estimate(kernel, now).time_share;
    struct wg_action action = {.evidence = WG_BOUND};
    if (!best || best->time_share > (1 - WG_WORTHWHILE_SHARE) * share)
        return action;
    struct wg_changed_kernel changed = find_change(plan, function, &(struct wg_bundle){0}).kernel;
    action.saved_us = kernel->total_us * (share - best->time_share);
    changed.after_us -= action.saved_us / fmax((double)changed.launches, 1);
    changed.evidence = WG_BOUND;
    *WG_APPEND(action.kernels, action.kernel_count) = changed;
    action.advice = take_option(plan->report->profile, kernel, best, &action);
    action.title = title_of(kernel, best);
    return action;
}

/* As a clause, which the caller frees; NULL if the layout would help no kernel anyway. */
static char *why_refused(const struct wg_edit_plan *plan, size_t layout)
{
    const struct wg_report *report = plan->report;
    for (size_t k = 0; k < report->kernel_count; k++)
        if (report->kernels[k].refuted_layouts >> layout & 1)
            return wg_format("in a trial it changed the results of %s", report->kernels[k].label);
    size_t count;
    WG_AUTO_FREE struct change *changes =
        find_changes(plan, &(struct wg_bundle){.layouts = UINT64_C(1) << layout}, &count);
    double net_us = 0;
    for (size_t i = 0; i < count; i++)
        net_us += changes[i].saved_us;
    if (count < 2 || net_us >= changes->saved_us / 2 ||
        changes->kernel.after_us > (1 - WG_WORTHWHILE_SHARE) * changes->kernel.before_us)
        return NULL;
    const struct change *loser = &changes[count - 1];
    return wg_format("%s would gain %s over the run (%s), but %s would lose %s (%s)",
                     changes->kernel.label, wg_quantity_time(changes->saved_us).text,
                     wg_evidence_name(changes->kernel.evidence), loser->kernel.label,
                     wg_quantity_time(-loser->saved_us).text,
                     wg_evidence_name(loser->kernel.evidence));
}

void wg_explain_refusal(const struct wg_edit_plan *plan, size_t layout)
{
    struct wg_report *report = plan->report;
    WG_CLEANUP(wg_notes_clear) struct wg_notes names = {0};
    WG_AUTO_FREE char *arrays = name_arrays(report, layout, &names),
                      *reason = why_refused(plan, layout);
    if (!reason)
        return;
    WG_AUTO_FREE char *note = wg_format("No other layout is advised for %s: %s.", arrays, reason);
    wg_notes_add(&report->notes, "%s", note);
    for (struct wg_kernel_report *kernel = report->kernels;
         kernel < report->kernels + report->kernel_count; kernel++)
        for (struct wg_finding *finding = kernel->findings;
             finding < kernel->findings + kernel->finding_count; finding++)
            if (wg_finding_changes_layout(finding) && finding->verdict == WG_VERDICT_FIX &&
                report->arrays[kernel->uses[finding->use].array].layout == layout)
                wg_notes_add(&finding->notes, "%s", note);
}
