#include "analyzer/diff/diff.h"

#include <math.h>
#include <string.h>

#include "analyzer/diff/actions.h"
#include "analyzer/diff/fusion.h"
#include "analyzer/diff/match.h"
#include "analyzer/diff/pair.h"
#include "analyzer/diff/slowdown.h"
#include "base/memory.h"
#include "model/calibration.h"

static double measured_total_us(const struct wg_pair *pair)
{
    return fmax(fmax(pair->before ? pair->before->total_us : 0, 0),
                pair->after ? pair->after->total_us : 0);
}

static int compare_pairs(const void *left, const void *right)
{
    const struct wg_pair *a = left, *b = right;
    if (a->outcome != b->outcome)
        return a->outcome < b->outcome ? -1 : 1;
    double a_us = measured_total_us(a), b_us = measured_total_us(b);
    return (a_us < b_us) - (a_us > b_us);
}

/* The total catches what no pair shows: a new kernel, or more launches of an old one. */
static void judge_total(struct wg_diff *diff)
{
    size_t left_out = 0;
    for (size_t i = 0; i < diff->pair_count; i++) {
        double before_us = wg_predicted_total_us(diff->pairs[i].before);
        double after_us = wg_predicted_total_us(diff->pairs[i].after);
        if (isfinite(before_us + after_us)) {
            diff->predicted_before_us += before_us;
            diff->predicted_after_us += after_us;
        } else {
            left_out++;
        }
    }
    if (left_out > 0)
        wg_notes_add(&diff->notes,
                     "The predicted totals leave out %zu of %zu kernels, which lack a prediction "
                     "in one profile or both.",
                     left_out, diff->pair_count);
    if (diff->predicted_before_us == 0 || diff->predicted_after_us == 0)
        diff->predicted_before_us = diff->predicted_after_us = NAN;
    double growth = diff->predicted_after_us / diff->predicted_before_us - 1;
    diff->is_judged |= isfinite(growth) != 0;
    if (growth > diff->tolerance)
        wg_notes_add(&diff->regressions, "The predicted time of all launches rose by %.1f%%.",
                     100 * growth);
}

static void judge_pairs(struct wg_diff *diff)
{
    size_t unseen = 0;
    for (const struct wg_pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++) {
        if (pair->is_fused)
            wg_notes_add(&diff->notes,
                         "%s: %s. That is no regression, as launches that are gone account for it.",
                         pair->after->label, pair->reason);
        else if (pair->outcome == WG_PAIR_WORSE)
            wg_notes_add(&diff->regressions, "%s: %s.", pair->after->label, pair->reason);
        unseen += pair->outcome == WG_PAIR_UNKNOWN;
        diff->is_judged |= pair->before && pair->after && pair->outcome != WG_PAIR_UNKNOWN;
    }
    if (unseen > 0)
        wg_notes_add(&diff->notes,
                     "%zu of %zu kernels were only timed in one profile or both, so a regression "
                     "in them would go unnoticed.",
                     unseen, diff->pair_count);
}

static void note_calibration(struct wg_diff *diff)
{
    const struct wg_calibration *calibration = diff->after->calibration;
    if (!calibration) {
        wg_notes_add(&diff->notes, "Neither profile has a calibration, so only sectors are "
                                   "compared; give one with --calibration or --gpu.");
        return;
    }
    if (diff->before->is_other_gpu || diff->after->is_other_gpu)
        wg_notes_add(&diff->notes, "Predictions and promises are for %s.",
                     calibration->device.name);
    for (size_t i = 0; i < calibration->notes.count; i++)
        wg_notes_add(&diff->notes, "Calibration: %s", calibration->notes.items[i]);
}

static bool has_two_cards(const struct wg_diff *diff)
{
    const struct wg_device *before = diff->before->device, *after = diff->after->device;
    return before && after && strcmp(before->name, after->name) != 0;
}

static void note_circumstances(struct wg_diff *diff)
{
    if (has_two_cards(diff))
        wg_notes_add(&diff->notes,
                     "The measured times come from different cards (%s, then %s). The predicted "
                     "times are for one card, and can be compared.",
                     diff->before->device->name, diff->after->device->name);
    if (!diff->before->profile->complete)
        wg_notes_add(&diff->notes, "The first profile is incomplete.");
    if (!diff->after->profile->complete)
        wg_notes_add(&diff->notes, "The second profile is incomplete.");
}

struct wg_error *wg_diff_make(const struct wg_report *before, const struct wg_report *after,
                              const struct wg_diff_options *options, struct wg_diff *diff)
{
    *diff = (struct wg_diff){.before = before, .after = after, .tolerance = options->tolerance};
    WG_TRY(wg_diff_match(diff, options));
    wg_part_fused(diff);
    for (size_t i = 0; i < diff->pair_count; i++)
        wg_pair_judge(&diff->pairs[i], options->tolerance);
    if (diff->pair_count > 0)
        qsort(diff->pairs, diff->pair_count, sizeof *diff->pairs, compare_pairs);
    wg_mark_fused(diff);
    note_circumstances(diff);
    note_calibration(diff);
    judge_total(diff);
    judge_pairs(diff);
    if (!has_two_cards(diff))
        wg_find_slowdowns(diff);
    diff->fails_on_slowdown = options->fails_on_slowdown;
    for (size_t i = 0; diff->fails_on_slowdown && i < diff->slowdowns.count; i++)
        wg_notes_add(&diff->regressions, "%s", diff->slowdowns.items[i]);
    wg_diff_follow_actions(diff);
    return NULL;
}

void wg_diff_clear(struct wg_diff *diff)
{
    for (size_t i = 0; i < diff->pair_count; i++)
        wg_pair_clear(&diff->pairs[i]);
    free(diff->pairs);
    free(diff->actions);
    wg_notes_clear(&diff->regressions);
    wg_notes_clear(&diff->slowdowns);
    wg_notes_clear(&diff->notes);
    *diff = (struct wg_diff){0};
}
