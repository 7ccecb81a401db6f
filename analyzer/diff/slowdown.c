#include "analyzer/diff/slowdown.h"

#include <math.h>

#include "analyzer/diff/fusion.h"
#include "base/memory.h"

/* Less than these is noise, or the model's usual error. */
static const double LEAST_RISE = 0.25, LEAST_US = 2, LEAST_PROGRAM_SHARE = 0.01;

static double measured_us(const struct wg_kernel_report *kernel)
{
    return kernel->measured_us;
}

/* `predicted` is the ratio of the predicted times, or NAN. */
static bool is_unexplained(const struct wg_diff *diff, double before_us, double after_us,
                           double predicted)
{
    return after_us - before_us > LEAST_US &&
           after_us > before_us * fmax(1, predicted) * (1 + fmax(LEAST_RISE, diff->tolerance));
}

static void add_slowdown(struct wg_diff *diff, const char *what, double measured, double predicted)
{
    WG_AUTO_FREE char *model = isnan(predicted) ? wg_format("there is no prediction to compare")
                                                : wg_format("the model predicts %+.0f%%",
                                                            round(100 * (predicted - 1)) + 0);
    wg_notes_add(&diff->slowdowns, "%s: measured time rose by %.0f%%, and %s.", what,
                 100 * (measured - 1), model);
}

void wg_find_slowdowns(struct wg_diff *diff)
{
    double freed_us = wg_freed(diff, measured_us);
    for (struct wg_pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++) {
        if (!pair->before || !pair->after)
            continue;
        double before_us = pair->before->measured_us, after_us = pair->after->measured_us;
        double lost_us = (after_us - before_us) * (double)pair->after->recorded->launches;
        pair->is_slower = is_unexplained(diff, before_us, after_us, 1 - pair->predicted_gain) &&
                          lost_us > LEAST_PROGRAM_SHARE * diff->before->total_us &&
                          !wg_take_over(pair, measured_us, &freed_us);
        if (pair->is_slower)
            add_slowdown(diff, pair->after->label, after_us / before_us, 1 - pair->predicted_gain);
    }
    double before_us = diff->before->total_us, after_us = diff->after->total_us;
    double predicted = diff->predicted_after_us / diff->predicted_before_us;
    if (diff->slowdowns.count == 0 && before_us > 0 &&
        is_unexplained(diff, before_us, after_us, predicted))
        add_slowdown(diff, "All launches", after_us / before_us, predicted);
}
