#include "replay/trials/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/compare.h"

static const double tick_us = 0.032; /* Of the GPU's events. */

static int compare_times(const void *a, const void *b)
{
    return WG_COMPARE(*(const double *)a, *(const double *)b);
}

double wg_median(const double *values, uint32_t count)
{
    double sorted[WG_MAX_PAIRS];
    memcpy(sorted, values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_times);
    return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : 0;
}

double wg_scatter(const double *values, uint32_t count)
{
    double median = wg_median(values, count), apart[WG_MAX_PAIRS];
    for (uint32_t i = 0; i < count; i++)
        apart[i] = fabs(values[i] - median);
    return 1.4826 * wg_median(apart, count);
}

struct wg_timed_ratio wg_estimate_pairs(const struct wg_pairs *pairs, double jitter)
{
    uint32_t count = pairs->count;
    struct wg_timed_ratio estimate = {.baseline_us = wg_median(pairs->baseline_us, count),
                                      .us = wg_median(pairs->trial_us, count)};
    double baseline = fmax(wg_scatter(pairs->baseline_us, count), jitter * estimate.baseline_us);
    double trial = fmax(wg_scatter(pairs->trial_us, count), jitter * estimate.us);
    /* Two standard errors of a difference of medians. */
    estimate.noise_us =
        fmax(2 * 1.2533 * sqrt((baseline * baseline + trial * trial) / count), 2 * tick_us);
    double saved_us = estimate.baseline_us - estimate.us;
    if (saved_us < -3 * estimate.noise_us)
        estimate.settled = true;
    else if (count >= 3)
        estimate.settled = estimate.noise_us <=
                           estimate.baseline_us * (saved_us > 3 * estimate.noise_us ? 0.02 : 0.01);
    return estimate;
}

void wg_difference_add(struct wg_difference *total, const struct wg_difference *part)
{
    uint64_t words = total->words + part->words, nonzero = total->nonzero + part->nonzero;
    wg_difference_widen(total, part);
    total->words = words;
    total->nonzero = nonzero;
}

void wg_difference_widen(struct wg_difference *spread, const struct wg_difference *run)
{
    for (int type = 0; type < 2; type++) {
        spread->largest[type] = fmax(spread->largest[type], run->largest[type]);
        spread->magnitude[type] = fmax(spread->magnitude[type], run->magnitude[type]);
    }
    spread->words = run->words > spread->words ? run->words : spread->words;
}

static double relative(const struct wg_difference *spread, int type)
{
    return spread->magnitude[type] > 0 ? spread->largest[type] / spread->magnitude[type] : INFINITY;
}

/* The memory has no type, so it is read as the one in which the original's runs agree best. */
static int likeliest_type(const struct wg_difference *spread)
{
    return relative(spread, 1) < relative(spread, 0);
}

double wg_spreads_apart(const struct wg_difference *difference, const struct wg_difference *spread)
{
    int type = likeliest_type(spread);
    return spread->largest[type] > 0 ? difference->largest[type] / spread->largest[type] : INFINITY;
}

bool wg_is_within_spread(const struct wg_difference *difference, const struct wg_difference *spread)
{
    if (!difference->words || !spread->words)
        return !difference->words;
    int type = likeliest_type(spread);
    /* Sums in another order round differently in more places, but hardly by more. Anything else
     * that varies, such as the order of a queue, may not vary in many more places either. */
    if (relative(spread, type) < 1e-3)
        return difference->largest[type] <= 8 * spread->largest[type];
    return difference->largest[type] <= 2 * spread->largest[type] &&
           difference->words <= 2 * spread->words;
}
