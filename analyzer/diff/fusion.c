#include "analyzer/diff/fusion.h"

#include <math.h>
#include <string.h>

#include "analyzer/diff/pair.h"
#include "base/memory.h"

void wg_part_fused(struct wg_diff *diff)
{
    double freed_us = 0;
    size_t count = diff->pair_count;
    for (size_t i = 0; i < count; i++)
        if (!diff->pairs[i].after)
            freed_us += fmax(0, wg_predicted_total_us(diff->pairs[i].before));
    for (size_t i = 0; i < count; i++) {
        struct wg_pair pair = diff->pairs[i];
        double before_us = wg_predicted_total_us(pair.before);
        double growth_us = wg_predicted_total_us(pair.after) - before_us;
        bool is_guess = pair.match == WG_MATCH_VARIANT || pair.match == WG_MATCH_WORK;
        if (!(is_guess && growth_us > diff->tolerance * before_us && growth_us <= freed_us))
            continue;
        freed_us -= growth_us;
        diff->pairs[i] = (struct wg_pair){.before = pair.before, .match = WG_MATCH_NONE};
        *WG_APPEND(diff->pairs, diff->pair_count) =
            (struct wg_pair){.after = pair.after, .match = WG_MATCH_NONE};
    }
}

static double launches_of(const struct wg_kernel_report *kernel)
{
    return kernel ? (double)kernel->recorded->launches : 0;
}

double wg_freed(const struct wg_diff *diff, wg_figure *figure)
{
    double freed = 0;
    for (const struct wg_pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++) {
        double dropped = launches_of(pair->before) - launches_of(pair->after);
        const struct wg_kernel_report *kernel = dropped > 0 ? pair->before : pair->after;
        double amount = kernel ? dropped * figure(kernel) : 0;
        freed += isfinite(amount) ? amount : 0;
    }
    return freed;
}

bool wg_take_over(const struct wg_pair *pair, wg_figure *figure, double *freed)
{
    double growth = (figure(pair->after) - figure(pair->before)) * launches_of(pair->after);
    /* Fewer launches that each do the same are a shorter run, which frees nothing. */
    bool is_shorter_run = launches_of(pair->after) < launches_of(pair->before) &&
                          !(pair->after->ideal_sectors > 1.25 * pair->before->ideal_sectors);
    if (is_shorter_run || !(growth <= *freed))
        return false;
    *freed -= growth;
    return true;
}

static double sectors_of(const struct wg_kernel_report *kernel)
{
    return kernel->sectors;
}

/* The patterns of the kernels that are gone, or are launched less often. */
static struct wg_notes inheritable_patterns(const struct wg_diff *diff)
{
    struct wg_notes patterns = {0};
    for (const struct wg_pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++)
        for (size_t i = 0; launches_of(pair->before) > launches_of(pair->after) &&
                           i < pair->before->finding_count;
             i++)
            wg_notes_add(&patterns, "%s", pair->before->findings[i].pattern);
    return patterns;
}

/* A costly way to miss coalescing that the kernel neither had nor can have inherited. */
static bool has_new_flaw(const struct wg_pair *pair, const struct wg_notes *inheritable)
{
    for (size_t i = 0; i < pair->fresh.count; i++) {
        const struct wg_finding *finding = pair->fresh.items[i];
        bool is_new = finding->is_coalescing && finding->verdict == WG_VERDICT_FIX;
        for (size_t k = 0; k < inheritable->count; k++)
            is_new &= strcmp(finding->pattern, inheritable->items[k]) != 0;
        for (size_t k = 0; k < pair->before->finding_count; k++)
            is_new &= strcmp(finding->pattern, pair->before->findings[k].pattern) != 0;
        if (is_new)
            return true;
    }
    return false;
}

void wg_mark_fused(struct wg_diff *diff)
{
    double freed_us = wg_freed(diff, wg_predicted_us), freed_sectors = wg_freed(diff, sectors_of);
    WG_CLEANUP(wg_notes_clear) struct wg_notes inheritable = inheritable_patterns(diff);
    for (struct wg_pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++) {
        if (pair->outcome != WG_PAIR_WORSE || has_new_flaw(pair, &inheritable))
            continue;
        pair->is_fused = pair->predicted_gain < -diff->tolerance
                             ? wg_take_over(pair, wg_predicted_us, &freed_us)
                             : wg_take_over(pair, sectors_of, &freed_sectors);
    }
}
