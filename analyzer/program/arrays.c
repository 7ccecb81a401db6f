/* Uses of one allocation are one array where their spans overlap. */
#include "analyzer/program/arrays.h"

#include <string.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"

static struct wg_array_use *use_of(const struct wg_report *report, struct wg_array_user user)
{
    return &report->kernels[user.kernel].uses[user.use];
}

static int compare_users(const void *left, const void *right)
{
    const struct wg_array_user *a = left, *b = right;
    return a->kernel != b->kernel ? WG_COMPARE(a->kernel, b->kernel) : WG_COMPARE(a->use, b->use);
}

static int compare_places(const void *left, const void *right, void *report)
{
    const struct wg_array_use *a = use_of(report, *(const struct wg_array_user *)left);
    const struct wg_array_use *b = use_of(report, *(const struct wg_array_user *)right);
    int order = WG_COMPARE(a->allocation, b->allocation);
    order = order ? order : WG_COMPARE(a->begin, b->begin);
    return order ? order : compare_users(left, right);
}

static int compare_arrays(const void *left, const void *right)
{
    return compare_users(((const struct wg_program_array *)left)->users,
                         ((const struct wg_program_array *)right)->users);
}

/* As its costliest kernels call it. One that only fills or checks it may call it anything. */
static char *name_array(const struct wg_report *report, const struct wg_program_array *array)
{
    const struct wg_array_use *first = use_of(report, array->users[0]);
    double most_us = report->kernels[array->users[0].kernel].total_us;
    for (size_t i = 0; i < array->user_count; i++) {
        const struct wg_array_use *use = use_of(report, array->users[i]);
        double time_us = report->kernels[array->users[i].kernel].total_us;
        if (use->parameter && (i == 0 || (use->is_read && 2 * time_us > most_us)))
            return wg_format("%s", use->parameter);
    }
    if (first->argument_offset < 0)
        return wg_format("%s", first->name);
    return wg_format("%s of %s", first->name, report->kernels[array->users[0].kernel].label);
}

/* A pointer may lie a little before what is touched, as where ghost cells come first. */
static uint64_t start_of(const struct wg_array_use *use)
{
    return use->pointer <= use->begin && use->begin - use->pointer <= use->end - use->begin
               ? use->pointer
               : use->begin;
}

void wg_gather_arrays(struct wg_report *report)
{
    WG_AUTO_FREE struct wg_array_user *users = NULL;
    size_t count = 0;
    for (size_t k = 0; k < report->kernel_count; k++)
        for (size_t i = 0; i < report->kernels[k].use_count; i++)
            *WG_APPEND(users, count) = (struct wg_array_user){k, i};
    if (count == 0)
        return;
    qsort_r(users, count, sizeof *users, compare_places, report);
    struct wg_program_array *array = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct wg_array_use *use = use_of(report, users[i]);
        if (!array || use->allocation != use_of(report, users[i - 1])->allocation ||
            use->begin >= array->end) {
            array = WG_APPEND(report->arrays, report->array_count);
            *array = (struct wg_program_array){.start = start_of(use), .layout = WG_NO_LAYOUT};
        }
        array->start = MIN(array->start, start_of(use));
        array->end = MAX(array->end, use->end);
        *WG_APPEND(array->users, array->user_count) = users[i];
    }
    for (array = report->arrays; array < report->arrays + report->array_count; array++)
        qsort(array->users, array->user_count, sizeof *array->users, compare_users);
    qsort(report->arrays, report->array_count, sizeof *report->arrays, compare_arrays);
    for (size_t i = 0; i < report->array_count; i++) {
        array = &report->arrays[i];
        array->name = name_array(report, array);
        for (size_t k = 0; k < array->user_count; k++)
            use_of(report, array->users[k])->array = i;
    }
}

void wg_program_arrays_clear(struct wg_report *report)
{
    for (size_t i = 0; i < report->array_count; i++) {
        free(report->arrays[i].name);
        free(report->arrays[i].users);
    }
    free(report->arrays);
    free(report->layouts);
}

bool wg_repeats_array(const struct wg_kernel_report *kernel, size_t use)
{
    for (size_t i = 0; i < use; i++)
        if (kernel->uses[i].array == kernel->uses[use].array)
            return true;
    return false;
}
