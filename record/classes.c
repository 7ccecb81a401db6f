#include "record/classes.h"

#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"
#include "collector/snapshot/manifest.h"
#include "collector/spool/grids.h"
#include "record/representative.h"

enum { FEWEST_FOR_SPREAD = 5, SAMPLE_LAUNCHES = 20000 };

/* A kernel with one block shape, and all its grids. */
struct kernel {
    size_t grid_count;
    double total_ns;
    size_t shared_class; /* Plus one; 0 until there is one. */
};

struct classes {
    struct wg_launch_class *items;
    size_t count;
};

static int compare_doubles(const void *left, const void *right)
{
    return WG_COMPARE(*(const double *)left, *(const double *)right);
}

static size_t sample_times(const struct wg_launch_class *class,
                           bool (*is_fit)(const struct wg_run_launch *), double *times)
{
    size_t count = 0, stride = (class->launch_count / SAMPLE_LAUNCHES + 1) | 1;
    for (size_t i = 0; i < class->launch_count; i += stride)
        if (is_fit(&class->launches[i]))
            times[count++] = (double)wg_run_duration_ns(&class->launches[i]);
    qsort(times, count, sizeof *times, compare_doubles);
    return count;
}

static void measure(struct wg_launch_class *class)
{
    WG_AUTO_FREE double *times = wg_allocate(SAMPLE_LAUNCHES + 1, sizeof *times);
    size_t count = sample_times(class, wg_has_clean_time, times);
    class->uses_disturbed =
        count == 0 || wg_needs_disturbed_times(class->launches, class->launch_count,
                                               (times[(count - 1) / 2] + times[count / 2]) / 2);
    if (class->uses_disturbed)
        count = sample_times(class, wg_has_usable_time, times);
    if (count == 0)
        return;
    class->median_ns = times[(count - 1) / 2];
    for (size_t i = 0; i < class->launch_count; i++)
        class->total_ns += wg_has_usable_time(&class->launches[i])
                               ? (double)wg_run_duration_ns(&class->launches[i])
                               : class->median_ns;
    class->is_uneven = count >= FEWEST_FOR_SPREAD &&
                       wg_times_are_unlike(times[count / 5], times[count - 1 - count / 5]);
}

static void add_grid(struct wg_launch_class *class, const struct wg_run_shape *shape)
{
    uint64_t blocks = wg_shape_blocks(shape->record);
    class->shape = class->shape ? class->shape : shape;
    class->least_blocks = class->grid_count++ ? MIN(class->least_blocks, blocks) : blocks;
    class->most_blocks = MAX(class->most_blocks, blocks);
}

static void split_shape(const struct wg_run_shape *shape, struct classes *classes)
{
    WG_AUTO_FREE uint8_t *kinds = wg_allocate(shape->launch_count, 1);
    uint32_t kind_count = wg_find_work_kinds(shape->launches, shape->launch_count, kinds);
    size_t first = classes->count;
    for (uint32_t kind = 0; kind < kind_count; kind++) {
        struct wg_launch_class class = {0};
        for (size_t i = 0; i < shape->launch_count; i++)
            if (kinds[i] == kind)
                *WG_APPEND(class.launches, class.launch_count) = shape->launches[i];
        add_grid(&class, shape);
        if (class.launch_count > 0)
            *WG_APPEND(classes->items, classes->count) = class;
    }
    for (size_t i = first; i < classes->count; i++)
        classes->items[i].is_split = classes->count - first > 1;
}

static void share_class(const struct wg_run_shape *shape, struct kernel *kernel,
                        struct classes *classes)
{
    if (!kernel->shared_class || !classes->items) {
        WG_APPEND(classes->items, classes->count);
        kernel->shared_class = classes->count;
    }
    struct wg_launch_class *class = &classes->items[kernel->shared_class - 1];
    add_grid(class, shape);
    for (size_t i = 0; i < shape->launch_count; i++)
        *WG_APPEND(class->launches, class->launch_count) = shape->launches[i];
}

static double total_ns_of(const struct wg_run_shape *shape)
{
    double total_ns = 0;
    for (size_t i = 0; i < shape->launch_count; i++)
        if (wg_has_usable_time(&shape->launches[i]))
            total_ns += (double)wg_run_duration_ns(&shape->launches[i]);
    return total_ns;
}

static struct kernel *kernel_of(struct wg_map **kernels, const struct wg_run_shape *shape)
{
    uint64_t key = wg_kernel_key(shape->record);
    struct kernel *kernel = wg_map_find(*kernels, key);
    if (!kernel)
        wg_map_add(kernels, key, kernel = wg_allocate(1, sizeof *kernel));
    return kernel;
}

static bool is_minor(const struct wg_run_shape *shape, const struct kernel *kernel)
{
    return kernel->grid_count > WG_FEW_GRIDS &&
           !wg_grid_stands_alone(shape->launch_count, total_ns_of(shape) / MAX(kernel->total_ns, 1),
                                 kernel->grid_count);
}

static struct classes sort_shapes(const struct wg_run *run)
{
    struct wg_map *kernels = NULL;
    struct classes classes = {0};
    for (size_t i = 0; i < run->shape_count; i++) {
        struct kernel *kernel = kernel_of(&kernels, run->shapes[i]);
        kernel->grid_count += run->shapes[i]->launch_count > 0;
        kernel->total_ns += total_ns_of(run->shapes[i]);
    }
    for (size_t i = 0; i < run->shape_count; i++) {
        const struct wg_run_shape *shape = run->shapes[i];
        struct kernel *kernel = kernel_of(&kernels, shape);
        if (shape->launch_count > 0 && is_minor(shape, kernel))
            share_class(shape, kernel, &classes);
        else if (shape->launch_count > 0)
            split_shape(shape, &classes);
    }
    wg_map_clear(&kernels, free);
    return classes;
}

/* Launches with the same arguments may be of different kinds. The classes of a shape are adjacent.
 */
static void name_variant(struct wg_launch_class *classes, size_t index)
{
    struct wg_launch_class *class = &classes[index];
    class->variant =
        (class->representative ? class->representative : class->launches)->call->variant;
    for (size_t i = index; i-- > 0 && classes[i].shape == class->shape;) {
        if (classes[i].variant == class->variant) {
            class->variant++;
            i = index;
        }
    }
}

struct wg_launch_class *wg_classify(const struct wg_run *run, const struct wg_replays *replays,
                                    size_t *count)
{
    struct classes classes = sort_shapes(run);
    for (size_t i = 0; i < classes.count; i++) {
        measure(&classes.items[i]);
        wg_choose_representative(run, replays, &classes.items[i]);
        name_variant(classes.items, i);
    }
    *count = classes.count;
    return classes.items;
}

void wg_launch_classes_destroy(struct wg_launch_class *classes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(classes[i].launches);
    free(classes);
}
