#include "analyzer/findings/evidence.h"

#include <math.h>

#include "analyzer/actions/edits.h"
#include "analyzer/findings/finding.h"
#include "analyzer/program/arrays.h"
#include "analyzer/quantity.h"
#include "base/memory.h"

/* A prediction further than these from the measured time gets a warning, or prices nothing. */
static const double ROUGH_MISS = 0.20, USELESS_MISS = 0.40;

const struct wg_trial *wg_fastest_trial(const struct wg_class *class)
{
    const struct wg_trial *fastest = NULL;
    for (const struct wg_trial *trial = class->trials; trial < class->trials + class->trial_count;
         trial++)
        if (wg_trial_accepted(trial) && (!fastest || trial->us < fastest->us))
            fastest = trial;
    return fastest;
}

static void sort_cures(struct wg_kernel_report *kernel)
{
    const struct wg_class *class = kernel->recorded;
    uint32_t wrong = 0, untried = 0;
    for (const struct wg_trial *trial = class->trials; trial < class->trials + class->trial_count;
         trial++) {
        uint32_t cures = trial->edit.cures & ~WG_TRIAL_LAYOUT_BITS;
        kernel->tried_cures |= wg_trial_accepted(trial) ? cures : 0;
        wrong |= trial->result == WG_TRIAL_DIFFERS && cures == trial->edit.cures ? cures : 0;
        untried |= trial->result == WG_TRIAL_UNTRIED ? cures : 0;
        if (trial->result == WG_TRIAL_UNTRIED && !trial->edit.cures)
            wg_notes_add(&kernel->notes, "No cure was tried: %s.", trial->reason);
    }
    kernel->refuted_cures = (wrong | (untried & WG_CURE(BLOCK_SHAPE))) & ~kernel->tried_cures;
    /* What keeps one launch from having restrict keeps the whole kernel from it. */
    uint32_t aliased = kernel->tried_cures ? untried & WG_CURE(RESTRICT) : 0;
    kernel->unsafe_cures |= (wrong | aliased) & ~kernel->tried_cures;
    kernel->refuted_cures |= kernel->unsafe_cures;
    for (size_t i = 0; i < kernel->use_count; i++)
        for (size_t k = 0; k < kernel->use_count && kernel->uses[i].is_written; k++)
            if (k != i && kernel->uses[k].array == kernel->uses[i].array &&
                kernel->uses[k].begin < kernel->uses[i].end &&
                kernel->uses[i].begin < kernel->uses[k].end)
                kernel->unsafe_cures |= WG_CURE(RESTRICT) & ~kernel->tried_cures;
}

/* Returns how far off the prediction is, if that is too far to price anything; or else 0. */
static double check_prediction(const struct wg_report *report, struct wg_kernel_report *kernel)
{
    if (isnan(kernel->measured_us))
        wg_notes_add(&kernel->notes, "No launch was timed undisturbed.");
    double miss = kernel->prediction.time_us / kernel->measured_us - 1;
    if (report->is_other_gpu || !(fabs(miss) > ROUGH_MISS) ||
        fabs(miss) * kernel->measured_us <= WG_RESOLUTION_US)
        return 0;
    wg_notes_add(&kernel->notes, "The prediction is %.0f%% %s the measured time, so %s.",
                 100 * fabs(miss), miss < 0 ? "below" : "above",
                 fabs(miss) > USELESS_MISS ? "only trials can say what a cure would save"
                                           : "treat predicted savings as rough");
    return fabs(miss) > USELESS_MISS ? miss : 0;
}

/* The edit that a finding asks for, in the terms of options. */
static struct wg_alternative edit_of(const struct wg_report *report,
                                     const struct wg_kernel_report *kernel,
                                     const struct wg_finding *finding)
{
    if (!wg_finding_changes_layout(finding))
        return (struct wg_alternative){.cures = finding->cures & ~WG_TRIAL_LAYOUT_BITS};
    size_t layout = report->arrays[kernel->uses[finding->use].array].layout;
    bool is_its_own = layout != WG_NO_LAYOUT &&
                      report->layouts[layout].layout.record_bytes == finding->layout.record_bytes;
    return (struct wg_alternative){.layouts = is_its_own ? UINT64_C(1) << layout : 0};
}

struct trials {
    const struct wg_alternative *alone;
    double best_with, best_without; /* Shares of today's time. */
};

static struct trials find_trials(const struct wg_kernel_report *kernel, struct wg_alternative edit)
{
    /* A swap of axes may bring its own block. */
    uint32_t extras = edit.cures & WG_CURE(SWAP_AXES) ? WG_CURE(BLOCK_SHAPE) : 0;
    struct trials trials = {NULL, INFINITY, 1};
    for (const struct wg_alternative *option = kernel->options;
         option < kernel->options + kernel->option_count && (edit.cures || edit.layouts);
         option++) {
        if (option->evidence != WG_MEASURED)
            continue;
        double *best = option->cures & edit.cures || option->layouts & edit.layouts
                           ? &trials.best_with
                           : &trials.best_without;
        *best = fmin(*best, option->time_share);
        if (option->layouts == edit.layouts && (option->cures & ~extras) == edit.cures &&
            (!trials.alone || option->time_share < trials.alone->time_share))
            trials.alone = option;
    }
    return trials;
}

/* The trial of a finding's own layout, alone, where the program as a whole gets another. It prices
 * the finding, but no action: the array's other kernels were not tried with it. */
static bool find_outvoted_trial(const struct wg_report *report,
                                const struct wg_kernel_report *kernel,
                                const struct wg_finding *finding, struct wg_alternative *found)
{
    const struct wg_class *class = kernel->recorded;
    struct wg_layout layout;
    if (report->is_other_gpu || !wg_finding_changes_layout(finding) ||
        !wg_outvoted_layout(report, kernel, finding, &layout))
        return false;
    for (const struct wg_trial *trial = class->trials; trial < class->trials + class->trial_count;
         trial++) {
        if (wg_trial_accepted(trial) && trial->edit.cures == WG_TRIAL_BIT(layout.cure) &&
            trial->edit.layout_count == 1 && wg_edit_has_layout(&trial->edit, &layout)) {
            *found = (struct wg_alternative){.time_share = trial->us / trial->baseline_us,
                                             .trial = trial};
            return true;
        }
    }
    return false;
}

static void overrule(const struct wg_report *report, const struct wg_kernel_report *kernel,
                     struct trials trials, struct wg_finding *finding)
{
    const struct wg_trial *trial = trials.alone->trial;
    finding->trial = trial;
    finding->saving_is_bound = false;
    finding->saved_share = 1 - trials.alone->time_share;
    finding->saved_us = finding->saved_share * trial->baseline_us;
    for (const struct wg_finding *earlier = kernel->findings; earlier < finding; earlier++)
        finding->repeats_cure |= earlier->trial == trial;
    wg_notes_clear(&finding->notes);
    wg_finding_restore_advice(finding);
    char *edit = wg_edit_advice(report->profile, kernel, trial);
    if (edit) {
        free(finding->advice);
        finding->advice = edit;
    }
    bool pays_alone = finding->saved_share >= WG_WORTHWHILE_SHARE;
    bool pays_together = trials.best_with <= (1 - WG_WORTHWHILE_SHARE) * trials.best_without;
    finding->verdict = pays_alone || pays_together ? WG_VERDICT_FIX : WG_VERDICT_HARMLESS;
    if (!pays_alone && pays_together)
        wg_notes_add(&finding->notes,
                     "It pays together with other cures, which saved %.0f%% in all in a trial.",
                     100 * (1 - trials.best_with));
    if (finding->verdict == WG_VERDICT_HARMLESS)
        wg_finding_dissuade(finding, "Leave it: in a trial the cure took the kernel from %s to %s.",
                            wg_quantity_time(trial->baseline_us).text,
                            wg_quantity_time(trial->us).text);
}

static void withdraw_price(struct wg_finding *finding)
{
    finding->verdict = WG_VERDICT_UNKNOWN;
    finding->saved_us = finding->saved_share = NAN;
    finding->saving_is_bound = false;
    wg_notes_clear(&finding->notes);
    wg_finding_restore_advice(finding);
}

/* Whether a trial has sped the kernel up by an edit of its own. */
static bool has_proven_cure(const struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < kernel->option_count; i++)
        if (kernel->options[i].evidence == WG_MEASURED && !kernel->options[i].layouts &&
            kernel->options[i].time_share <= 1 - WG_WORTHWHILE_SHARE)
            return true;
    return false;
}

void wg_weigh_evidence(const struct wg_report *report, struct wg_kernel_report *kernel)
{
    double miss = check_prediction(report, kernel);
    kernel->is_model_trusted = miss == 0;
    if (!report->is_other_gpu)
        sort_cures(kernel);
    for (struct wg_finding *finding = kernel->findings;
         finding < kernel->findings + kernel->finding_count; finding++) {
        struct wg_alternative edit = edit_of(report, kernel, finding);
        struct trials trials = find_trials(kernel, edit);
        struct wg_alternative outvoted;
        if (find_outvoted_trial(report, kernel, finding, &outvoted))
            trials = (struct trials){&outvoted, INFINITY, 1};
        if (trials.alone) {
            overrule(report, kernel, trials, finding);
        } else if (edit.cures & kernel->refuted_cures || edit.layouts & kernel->refuted_layouts) {
            withdraw_price(finding);
            wg_notes_add(&finding->notes, "Not priced: a trial could not make this cure and "
                                          "keep the kernel's results.");
        } else if (finding->saving_is_bound && finding->verdict == WG_VERDICT_FIX &&
                   has_proven_cure(kernel)) {
            withdraw_price(finding);
            wg_notes_add(&finding->notes, "Not priced: the model has only a bound for this cure. "
                                          "Make the measured one first, and profile again.");
        } else if (miss != 0 && finding->cures && !isnan(finding->saved_us)) {
            withdraw_price(finding);
            wg_notes_add(&finding->notes,
                         "Not priced: the model is %.0f%% off this kernel's measured time, and no "
                         "trial has measured the cure.",
                         100 * fabs(miss));
        }
    }
}
