#include "analyzer/diff/pair.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* A share of a tiny kernel's time can be less than the model resolves. */
static const double least_change_us = 0.5;

static void list_add(struct wg_finding_list *list, const struct wg_finding *finding)
{
    list->items = wg_grow(list->items, list->count, sizeof(const struct wg_finding *));
    list->items[list->count++] = finding;
}

/* Lines move and arguments are renumbered as code is edited, so the array only breaks ties. */
static bool is_same_finding(const struct wg_finding *a, const struct wg_finding *b, bool by_array)
{
    if (strcmp(a->pattern, b->pattern) != 0 || a->access != b->access)
        return false;
    return !by_array || (a->array && b->array && !strcmp(a->array, b->array));
}

/* Gives, for each finding after, the same finding before or NULL. The caller frees the result. */
static const struct wg_finding **find_earlier(struct wg_pair *pair)
{
    const struct wg_kernel_report *before = pair->before, *after = pair->after;
    const struct wg_finding **earlier =
        wg_allocate(after->finding_count, sizeof(const struct wg_finding *));
    WG_AUTO_FREE bool *stays = wg_allocate(before->finding_count, sizeof *stays);
    for (int by_array = 1; by_array >= 0; by_array--) {
        for (size_t a = 0; a < after->finding_count; a++) {
            for (size_t b = 0; b < before->finding_count && !earlier[a]; b++) {
                if (stays[b] ||
                    !is_same_finding(&before->findings[b], &after->findings[a], by_array))
                    continue;
                stays[b] = true;
                earlier[a] = &before->findings[b];
            }
        }
    }
    /* A finding is not gone merely because the second profile looked less closely. */
    for (size_t b = 0; b < before->finding_count; b++)
        if (!stays[b] && after->coverage >= before->coverage)
            list_add(&pair->gone, &before->findings[b]);
    return earlier;
}

static void sort_findings(struct wg_pair *pair)
{
    WG_AUTO_FREE const struct wg_finding **earlier = pair->before ? find_earlier(pair) : NULL;
    for (size_t i = 0; i < pair->after->finding_count; i++)
        list_add(earlier && earlier[i] ? &pair->kept : &pair->fresh, &pair->after->findings[i]);
}

static bool is_joint_fix(const struct wg_finding *finding)
{
    return finding->is_coalescing && finding->verdict == WG_VERDICT_FIX;
}

/* The joint price holds once all coalescing fixes are made. For some of them, their single prices
 * add up to no more than that. */
static double promised_us(const struct wg_pair *pair)
{
    size_t fixes = 0, fixes_made = 0;
    for (size_t i = 0; i < pair->before->finding_count; i++)
        fixes += is_joint_fix(&pair->before->findings[i]);
    double best_us = NAN, sum_us = 0;
    for (size_t i = 0; i < pair->gone.count; i++) {
        const struct wg_finding *finding = pair->gone.items[i];
        double saved_us = finding->saved_share * wg_predicted_us(pair->before);
        best_us = fmax(best_us, saved_us);
        fixes_made += is_joint_fix(finding);
        sum_us += is_joint_fix(finding) && !finding->repeats_cure ? saved_us : 0;
    }
    if (fixes_made == 0)
        return best_us;
    double joint_us = wg_predicted_us(pair->before) - pair->before->predicted_fixed_us;
    return fmax(best_us, fixes_made == fixes ? joint_us : fmin(sum_us, joint_us));
}

/* Judges by one figure, if it moved by more than the tolerance. */
static bool judge_by(struct wg_pair *pair, const char *what, double before, double after,
                     double tolerance)
{
    if (!(fabs(after - before) > tolerance * before))
        return false;
    pair->outcome = after > before ? WG_PAIR_WORSE : WG_PAIR_BETTER;
    pair->reason = before > 0 ? wg_format("%s %s by %.1f%%", what, after > before ? "rose" : "fell",
                                          100 * fabs(after / before - 1))
                              : wg_format("%s rose from none", what);
    return true;
}

/* Time decides first: a faster kernel may well move more sectors, or show a new, smaller fault. */
static void judge_outcome(struct wg_pair *pair, double tolerance)
{
    const struct wg_kernel_report *before = pair->before, *after = pair->after;
    double before_us = wg_predicted_us(before), after_us = wg_predicted_us(after);
    if (fabs(after_us - before_us) >= least_change_us &&
        judge_by(pair, "predicted time", before_us, after_us, tolerance))
        return;
    if (judge_by(pair, "sectors", before->sectors, after->sectors, tolerance))
        return;
    bool is_seen = isfinite(after_us - before_us) || isfinite(after->sectors - before->sectors);
    pair->outcome = is_seen ? WG_PAIR_SAME : WG_PAIR_UNKNOWN;
}

double wg_predicted_us(const struct wg_kernel_report *kernel)
{
    return kernel->is_predicted ? kernel->prediction.time_us : NAN;
}

double wg_predicted_total_us(const struct wg_kernel_report *kernel)
{
    return kernel ? wg_predicted_us(kernel) * (double)kernel->recorded->launches : 0;
}

void wg_pair_judge(struct wg_pair *pair, double tolerance)
{
    pair->promised_gain = pair->achieved_gain = pair->predicted_gain = NAN;
    if (!pair->after) {
        pair->outcome = WG_PAIR_REMOVED;
        for (size_t i = 0; i < pair->before->finding_count; i++)
            list_add(&pair->gone, &pair->before->findings[i]);
        return;
    }
    sort_findings(pair);
    if (!pair->before) {
        pair->outcome = WG_PAIR_ADDED;
        return;
    }
    pair->promised_gain = promised_us(pair) / wg_predicted_us(pair->before);
    pair->achieved_gain = 1 - pair->after->measured_us / pair->before->measured_us;
    pair->predicted_gain = 1 - wg_predicted_us(pair->after) / wg_predicted_us(pair->before);
    judge_outcome(pair, tolerance);
}

void wg_pair_clear(struct wg_pair *pair)
{
    free(pair->reason);
    free(pair->gone.items);
    free(pair->fresh.items);
    free(pair->kept.items);
}

const char *wg_pair_outcome_name(enum wg_pair_outcome outcome)
{
    static const char *const names[] = {"worse", "better", "added", "removed", "unknown", "same"};
    return names[outcome];
}
