#include "analyzer/findings/pricing.h"

#include <math.h>

#include "analyzer/cures/resample.h"
#include "analyzer/findings/pictures.h"
#include "base/memory.h"

/* A cure that adds less than this share to a joint saving is not part of it. */
static const double NEGLIGIBLE_SHARE = 0.01;

/* Bit i stands for cause i. */
typedef uint64_t cause_set;
_Static_assert(WG_MAX_CAUSES <= 8 * sizeof(cause_set), "a cause needs a bit");

struct pricing {
    const struct wg_kernel_analysis *analysis;
    const struct wg_causes *causes;
    struct wg_finding *findings;
};

static bool has(cause_set set, size_t cause)
{
    return set >> cause & 1;
}

static struct wg_finding *finding_of(const struct pricing *pricing, size_t cause)
{
    return &pricing->findings[pricing->causes->items[cause].finding];
}

/* The causes that one and the same change cures. */
static cause_set cured_with(const struct pricing *pricing, size_t cause)
{
    const struct wg_cause *items = pricing->causes->items;
    cause_set set = (cause_set)1 << cause;
    for (size_t i = 0; items[cause].pattern->maps_threads && i < pricing->causes->count; i++)
        set |= (cause_set)(items[i].pattern == items[cause].pattern) << i;
    return set;
}

static void apply(const struct pricing *pricing, cause_set set, struct wg_variant *variant)
{
    for (size_t i = 0; i < pricing->causes->count; i++) {
        const struct wg_cause *cause = &pricing->causes->items[i];
        for (size_t k = 0; has(set, i) && k < cause->sites.count; k++) {
            size_t site = cause->sites.items[k];
            if (!variant->moved_sites[site] && !variant->is_retiled)
                cause->pattern->cure(pricing->analysis, pricing->analysis->groups.of_site[site],
                                     variant);
        }
    }
    for (size_t i = 0; i < pricing->causes->count; i++) {
        const struct wg_cause *cause = &pricing->causes->items[i];
        if (has(set, i) && cause->pattern->reshape && !variant->is_retiled)
            cause->pattern->reshape(pricing->analysis,
                                    pricing->analysis->groups.of_site[cause->sites.items[0]],
                                    variant);
    }
    wg_resample_lines(pricing->analysis, variant);
}

static double predict_variant(const struct wg_kernel_analysis *analysis,
                              const struct wg_variant *variant)
{
    return wg_predict_variant(analysis, &variant->kernel) *
           (variant->is_retiled ? analysis->ranking.scale : 1);
}

static double time_with(const struct pricing *pricing, cause_set set)
{
    if (set == 0)
        return pricing->analysis->prediction.time_us;
    struct wg_variant variant;
    wg_variant_init(pricing->analysis->kernel, &variant);
    apply(pricing, set, &variant);
    double time_us = predict_variant(pricing->analysis, &variant);
    wg_variant_clear(&variant);
    return time_us;
}

/* No cure can be replayed for sites that no sampled warp ran. But where even their ideal would save
 * little, as at a boundary, that settles it. */
static double bound_guess(const struct wg_kernel_analysis *analysis, const struct wg_cause *cause)
{
    if (analysis->unpriced)
        return NAN;
    struct wg_variant variant;
    wg_variant_init(analysis->kernel, &variant);
    for (const size_t *site = cause->sites.items; site < cause->sites.items + cause->sites.count;
         site++) {
        variant.trace.sites[*site].sectors = variant.trace.sites[*site].ideal_sectors;
        variant.moved_sites[*site] = true;
    }
    wg_resample_lines(analysis, &variant);
    double time_us = predict_variant(analysis, &variant);
    wg_variant_clear(&variant);
    return wg_saved_share(analysis, time_us) < WG_WORTHWHILE_SHARE ? time_us : NAN;
}

/* Prices `first` and the causes that share its cure. Returns the time with that cure. */
static double price_alone(const struct pricing *pricing, size_t first)
{
    const struct wg_kernel_analysis *analysis = pricing->analysis;
    const struct wg_cause *items = pricing->causes->items;
    cause_set set = cured_with(pricing, first);
    bool has_cure = !items[first].is_guess && items[first].remedy != WG_REMEDY_NEEDLESS;
    struct wg_variant variant;
    double time_us = analysis->unpriced ? NAN : analysis->prediction.time_us;
    if (items[first].is_guess)
        time_us = bound_guess(analysis, &items[first]);
    if (has_cure) {
        wg_variant_init(analysis->kernel, &variant);
        apply(pricing, set, &variant);
        time_us = predict_variant(analysis, &variant);
    }
    for (size_t i = first; i < pricing->causes->count; i++) {
        if (!has(set, i))
            continue;
        struct wg_finding *finding = finding_of(pricing, i);
        wg_finding_price(analysis, time_us, finding);
        wg_finding_draw(analysis, wg_worst_site(analysis, items[i].sites),
                        has_cure ? &variant : NULL, finding);
        finding->saving_is_bound =
            items[i].remedy == WG_REMEDY_BOUND || (items[i].is_guess && !isnan(time_us));
        if (finding->saving_is_bound && finding->verdict == WG_VERDICT_FIX)
            finding->verdict = WG_VERDICT_INHERENT;
        if (set & (set - 1))
            wg_notes_add(&finding->notes,
                         "One change cures this in %d arrays, and the saving is "
                         "that of all together.",
                         __builtin_popcountll(set));
    }
    if (has_cure)
        wg_variant_clear(&variant);
    return time_us;
}

static bool is_first_of_cure(const struct pricing *pricing, size_t cause)
{
    return (size_t)__builtin_ctzll(cured_with(pricing, cause)) == cause;
}

/* Cures that are slight alone can be worthwhile together, or once the worst is out of the way. */
static void promote(const struct pricing *pricing, cause_set curable, cause_set fixes,
                    double fixes_us, double all_us)
{
    if (!(all_us <= (1 - WG_WORTHWHILE_SHARE) * fixes_us))
        return;
    cause_set rest = curable & ~fixes, needed = 0;
    for (size_t i = 0; i < pricing->causes->count; i++) {
        cause_set set = cured_with(pricing, i);
        if (has(rest, i) && is_first_of_cure(pricing, i) &&
            (set == rest || finding_of(pricing, i)->saved_us >= NEGLIGIBLE_SHARE * fixes_us ||
             time_with(pricing, curable & ~set) - all_us >= NEGLIGIBLE_SHARE * fixes_us))
            needed |= set;
    }
    for (size_t i = 0; i < pricing->causes->count; i++) {
        if (!has(needed ? needed : rest, i))
            continue;
        finding_of(pricing, i)->verdict = WG_VERDICT_FIX;
        wg_notes_add(&finding_of(pricing, i)->notes,
                     "It pays together with the kernel's other cures, which save %.0f%% in all.",
                     100 * wg_saved_share(pricing->analysis, all_us));
    }
}

static const char *why_harmless(const struct wg_kernel_analysis *analysis,
                                const struct wg_cause *cause, const struct wg_finding *finding)
{
    double sectors = 0, ideal_sectors = 0, l2_sectors = 0;
    for (size_t i = 0; i < cause->sites.count; i++) {
        size_t site = cause->sites.items[i];
        sectors += (double)analysis->trace->sites[site].sectors;
        ideal_sectors += (double)analysis->trace->sites[site].ideal_sectors;
        l2_sectors += analysis->traffic[site].l2_sectors;
    }
    if (analysis->prediction.bound == WG_RESOURCE_LAUNCH)
        return "the kernel is so short that launching it takes most of its time";
    if (finding->saved_us > WG_WORTHWHILE_SHARE / 3 * analysis->prediction.time_us)
        return "the extra sectors cost a little";
    if (l2_sectors - ideal_sectors < (sectors - ideal_sectors) / 2)
        return "the L1 cache serves most of the extra sectors";
    return "the extra sectors are not what limits this kernel";
}

/* Another array that is worth fixing, and looks like the same type or the same grid. */
static const struct wg_array *find_twin(const struct pricing *pricing, size_t cause)
{
    const struct wg_arrays *arrays = &pricing->analysis->arrays;
    const struct wg_finding *own = finding_of(pricing, cause);
    for (size_t i = 0; i < pricing->causes->count; i++) {
        const struct wg_finding *other = finding_of(pricing, i);
        if (other->verdict == WG_VERDICT_FIX && other->pattern == own->pattern &&
            other->stride_bytes == own->stride_bytes &&
            (fabs(own->stride_bytes) > own->element_bytes ||
             other->pitch_bytes == own->pitch_bytes))
            return &arrays->items[arrays->of_site[pricing->causes->items[i].sites.items[0]]];
    }
    return NULL;
}

static void advise_leaving(const struct pricing *pricing, size_t cause)
{
    struct wg_finding *finding = finding_of(pricing, cause);
    const struct wg_array *twin = find_twin(pricing, cause);
    wg_finding_leave(why_harmless(pricing->analysis, &pricing->causes->items[cause], finding),
                     twin ? twin->label : NULL, finding);
}

/* With the cures that change this kernel alone, as far as they pay. */
static double time_remapped(const struct pricing *pricing, const double *alone_us,
                            cause_set curable, double all_us)
{
    cause_set set = 0;
    for (size_t i = 0; i < pricing->causes->count; i++)
        if (has(curable, i) && finding_of(pricing, i)->verdict == WG_VERDICT_FIX &&
            !wg_finding_changes_layout(finding_of(pricing, i)))
            set |= cured_with(pricing, i);
    if (set == 0)
        return NAN;
    size_t first = __builtin_ctzll(set);
    return set == cured_with(pricing, first) ? alone_us[first]
           : set == curable                  ? all_us
                                             : time_with(pricing, set);
}

void wg_price_causes(const struct wg_kernel_analysis *analysis, const struct wg_causes *causes,
                     struct wg_kernel_report *kernel)
{
    struct pricing pricing = {analysis, causes, kernel->findings};
    WG_AUTO_FREE double *alone_us = wg_allocate(causes->count, sizeof *alone_us);
#pragma omp taskloop grainsize(1)
    for (size_t i = 0; i < causes->count; i++)
        if (is_first_of_cure(&pricing, i))
            alone_us[i] = price_alone(&pricing, i);
    if (analysis->unpriced)
        return;
    cause_set curable = 0, fixes = 0;
    for (size_t i = 0; i < causes->count; i++) {
        const struct wg_cause *cause = &causes->items[i];
        curable |= (cause_set)(!cause->is_guess && cause->remedy == WG_REMEDY_MECHANICAL) << i;
        fixes |= (cause_set)(finding_of(&pricing, i)->verdict == WG_VERDICT_FIX) << i;
    }
    size_t first = curable ? __builtin_ctzll(curable) : 0;
    double all_us = curable && curable == cured_with(&pricing, first)
                        ? alone_us[first]
                        : time_with(&pricing, curable);
    double fixes_us = fixes == curable ? all_us : time_with(&pricing, fixes);
    /* Nobody keeps a cure that slows the kernel down. */
    kernel->predicted_fixed_us = fmin(all_us, fixes_us);
    promote(&pricing, curable, fixes, fixes_us, all_us);
    kernel->predicted_remapped_us = time_remapped(&pricing, alone_us, curable, all_us);
    for (size_t i = 0; i < causes->count; i++)
        if (finding_of(&pricing, i)->verdict == WG_VERDICT_HARMLESS &&
            causes->items[i].remedy != WG_REMEDY_NEEDLESS)
            advise_leaving(&pricing, i);
    for (size_t i = 0; i < causes->count; i++)
        finding_of(&pricing, i)->repeats_cure = !is_first_of_cure(&pricing, i);
}
