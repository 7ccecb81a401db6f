#include "record/classes.h"

#include <math.h>

#include "base/compare.h"
#include "base/memory.h"

enum { MAX_CLASSES_PER_SHAPE = 8, FEWEST_FOR_SPREAD = 5 };

/* Arguments alone cannot tell a size from a step number, so variants are told apart by their times.
 * A single launch may be an outlier, and needs a wider gap. */
struct gap {
    double factor, ns;
};
static const struct gap repeated_gap = {1.15, 4000}, single_gap = {2, 10000};

/* Slow single launches that take less of a shape's time than this get no class of their own. */
static const double outlier_share = 0.05;

struct timed {
    uint32_t variant;
    double ns;
};

struct variant {
    uint32_t hash, part;
    size_t launches;
    double median_ns;
};

static int compare_times(const void *left, const void *right)
{
    const struct timed *a = left, *b = right;
    return WG_COMPARE(a->ns, b->ns);
}

static int compare_variants_then_times(const void *left, const void *right)
{
    const struct timed *a = left, *b = right;
    return a->variant != b->variant ? (a->variant < b->variant ? -1 : 1) : compare_times(a, b);
}

static int compare_medians(const void *left, const void *right)
{
    const struct variant *a = left, *b = right;
    return WG_COMPARE(a->median_ns, b->median_ns);
}

static int compare_hashes(const void *left, const void *right)
{
    const struct variant *a = left, *b = right;
    return WG_COMPARE(a->hash, b->hash);
}

static struct timed *usable_times(const struct wg_run_launch *launches, size_t launch_count,
                                  int (*compare)(const void *, const void *), size_t *count)
{
    struct timed *times = wg_allocate(launch_count, sizeof *times);
    *count = 0;
    for (size_t i = 0; i < launch_count; i++)
        if (wg_has_usable_time(&launches[i]))
            times[(*count)++] =
                (struct timed){launches[i].call->variant, (double)wg_run_duration_ns(&launches[i])};
    qsort(times, *count, sizeof *times, compare);
    return times;
}

static struct variant *list_variants(const struct wg_run_shape *shape, size_t *count)
{
    size_t time_count;
    WG_AUTO_FREE struct timed *times = usable_times(shape->launches, shape->launch_count,
                                                    compare_variants_then_times, &time_count);
    struct variant *variants = wg_allocate(time_count, sizeof *variants);
    *count = 0;
    for (size_t first = 0, end = 0; first < time_count; first = end) {
        while (end < time_count && times[end].variant == times[first].variant)
            end++;
        variants[(*count)++] =
            (struct variant){times[first].variant, 0, end - first, times[(first + end - 1) / 2].ns};
    }
    return variants;
}

static bool is_past(struct gap gap, double widening, double short_ns, double long_ns)
{
    return long_ns > short_ns * gap.factor * widening + gap.ns;
}

/* `variants` are by median. Returns the number of parts. */
static uint32_t assign_parts(struct variant *variants, size_t count, double widening)
{
    double total_ns = 0;
    for (size_t i = 0; i < count; i++)
        total_ns += variants[i].median_ns * (double)variants[i].launches;
    double remaining_ns = total_ns;
    uint32_t part = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        bool are_repeated = variants[i].launches > 1 && variants[first].launches > 1;
        bool are_outliers = !are_repeated && remaining_ns < outlier_share * total_ns;
        if (!are_outliers && is_past(are_repeated ? repeated_gap : single_gap, widening,
                                     variants[first].median_ns, variants[i].median_ns)) {
            first = i;
            part++;
        }
        variants[i].part = part;
        remaining_ns -= variants[i].median_ns * (double)variants[i].launches;
    }
    return part + 1;
}

static void measure(struct wg_launch_class *class)
{
    size_t count;
    WG_AUTO_FREE struct timed *times =
        usable_times(class->launches, class->launch_count, compare_times, &count);
    if (count == 0)
        return;
    class->median_ns = times[(count - 1) / 2].ns;
    class->total_ns = class->median_ns * (double)(class->launch_count - count);
    for (size_t i = 0; i < count; i++)
        class->total_ns += times[i].ns;
    class->is_uneven = count >= FEWEST_FOR_SPREAD &&
                       is_past(single_gap, 1, times[count / 5].ns, times[count - 1 - count / 5].ns);
}

static const struct wg_run_counts *counts_of(const struct wg_run_shape *shape,
                                             const struct wg_run_launch *launch)
{
    for (size_t i = 0; launch->flags & WG_LAUNCH_COUNTED && i < shape->counts_count; i++)
        if (shape->counts[i].process == launch->process &&
            shape->counts[i].ordinal == launch->call->ordinal)
            return &shape->counts[i];
    return NULL;
}

static bool is_variant_timed(const struct wg_launch_class *class, uint32_t variant)
{
    for (size_t i = 0; i < class->launch_count; i++)
        if (class->launches[i].call->variant == variant && wg_has_usable_time(&class->launches[i]))
            return true;
    return false;
}

/* Lower is better: the counted launch, or else an early one in steady state, outside a graph. */
static double unfitness(const struct wg_launch_class *class, const struct wg_run_launch *launch)
{
    bool is_node = launch->flags & WG_LAUNCH_IN_GRAPH;
    if (launch->flags & WG_LAUNCH_CONDITIONAL ||
        (!is_node && !(launch->flags & WG_LAUNCH_ENDED_ALONE)))
        return INFINITY;
    if (class->is_uneven)
        return wg_has_usable_time(launch)
                   ? fabs((double)wg_run_duration_ns(launch) - class->median_ns)
                   : INFINITY;
    if (counts_of(class->shape, launch))
        return !class->is_split || is_variant_timed(class, launch->call->variant) ? 0 : INFINITY;
    return 1 + (launch->call->ordinal == 0) + 2 * is_node + (launch->timing ? 0 : 4);
}

static void choose_representative(struct wg_launch_class *class)
{
    double best = INFINITY;
    for (size_t i = 0; i < class->launch_count && best > 0; i++) {
        double own = unfitness(class, &class->launches[i]);
        if (own < best) {
            best = own;
            class->representative = &class->launches[i];
        }
    }
    if (class->representative)
        class->counts = counts_of(class->shape, class->representative);
}

static void classify_shape(const struct wg_run_shape *shape, struct wg_launch_class **classes,
                           size_t *class_count)
{
    size_t count, first = *class_count;
    WG_AUTO_FREE struct variant *variants = list_variants(shape, &count);
    qsort(variants, count, sizeof *variants, compare_medians);
    uint32_t parts, part = 0;
    for (int round = 0;
         (parts = assign_parts(variants, count, exp2(round))) > MAX_CLASSES_PER_SHAPE;)
        round++;
    qsort(variants, count, sizeof *variants, compare_hashes);
    for (uint32_t i = 0; i < parts; i++)
        *WG_APPEND(*classes, *class_count) = (struct wg_launch_class){shape, .is_split = parts > 1};
    for (size_t i = 0; i < shape->launch_count; i++) {
        struct variant key = {.hash = shape->launches[i].call->variant};
        const struct variant *variant = bsearch(&key, variants, count, sizeof key, compare_hashes);
        part = variant ? variant->part : part; /* With no time, it joins the launch before it. */
        struct wg_launch_class *class = &(*classes)[first + part];
        *WG_APPEND(class->launches, class->launch_count) = shape->launches[i];
    }
}

struct wg_launch_class *wg_classify(const struct wg_run *run, size_t *count)
{
    struct wg_launch_class *classes = NULL;
    *count = 0;
    for (size_t i = 0; i < run->shape_count; i++)
        if (run->shapes[i]->launch_count > 0)
            classify_shape(run->shapes[i], &classes, count);
    for (size_t i = 0; i < *count; i++) {
        measure(&classes[i]);
        choose_representative(&classes[i]);
    }
    return classes;
}

void wg_launch_classes_destroy(struct wg_launch_class *classes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(classes[i].launches);
    free(classes);
}
