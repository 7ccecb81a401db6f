#include "record/wall_time.h"

#include <stdbool.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"

/* Work starts with its interval. */
static int compare_starts(const void *left, const void *right)
{
    const struct wg_spool_interval *a = left, *b = right;
    return WG_COMPARE(a->start_ns, b->start_ns);
}

static int compare_correlations(const void *left, const void *right)
{
    return WG_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void sort(void *items, size_t count, size_t size, __compar_fn_t compare)
{
    bool is_sorted = true;
    for (size_t i = 1; is_sorted && i < count; i++)
        is_sorted = compare((char *)items + (i - 1) * size, (char *)items + i * size) <= 0;
    if (!is_sorted)
        qsort(items, count, size, compare);
}

void wg_pause_gaps(struct wg_process_time *time, uint32_t *calls, size_t count,
                   uint64_t shortest_ns)
{
    sort(time->work, time->work_count, sizeof *time->work, compare_starts);
    sort(calls, count, sizeof *calls, compare_correlations);
    uint64_t busy_until_ns = 0;
    for (size_t i = 0, passed = 0; i < time->work_count; i++) {
        const struct wg_gpu_work *work = &time->work[i];
        size_t before = passed;
        while (passed < count && calls[passed] < work->correlation)
            passed++;
        if (i > 0 && passed > before && work->interval.start_ns > busy_until_ns + shortest_ns)
            *WG_APPEND(time->pauses, time->pause_count) =
                (struct wg_spool_interval){busy_until_ns, work->interval.start_ns};
        busy_until_ns = MAX(busy_until_ns, work->interval.end_ns);
    }
}

/* Gaps come in order, and *next is the first pause that may still reach into one. */
static uint64_t paused_ns(const struct wg_process_time *time, struct wg_spool_interval gap,
                          size_t *next)
{
    uint64_t sum_ns = 0;
    for (; *next < time->pause_count && time->pauses[*next].start_ns < gap.end_ns; ++*next) {
        const struct wg_spool_interval *pause = &time->pauses[*next];
        uint64_t from = MAX(pause->start_ns, gap.start_ns), to = MIN(pause->end_ns, gap.end_ns);
        if (to > from) {
            sum_ns += to - from;
            gap.start_ns = to;
        }
        if (pause->end_ns > gap.end_ns)
            break;
    }
    return sum_ns;
}

/* A long pause empties the queue and the host's caches, so the little that is left of its gap would
 * not be there without it. */
static uint64_t left_out_of(struct wg_spool_interval gap, uint64_t paused_ns)
{
    enum { LONG_NS = 1000000 };
    uint64_t gap_ns = gap.end_ns - gap.start_ns;
    return paused_ns >= LONG_NS && gap_ns - paused_ns < LONG_NS ? gap_ns : paused_ns;
}

uint64_t wg_wall_time_ns(struct wg_process_time *time)
{
    if (time->work_count == 0)
        return 0;
    sort(time->work, time->work_count, sizeof *time->work, compare_starts);
    sort(time->pauses, time->pause_count, sizeof *time->pauses, compare_starts);
    uint64_t first_ns = time->work->interval.start_ns, busy_until_ns = first_ns, left_out_ns = 0;
    for (size_t i = 0, next = 0; i < time->work_count; i++) {
        struct wg_spool_interval gap = {busy_until_ns, time->work[i].interval.start_ns};
        if (gap.end_ns > gap.start_ns)
            left_out_ns += left_out_of(gap, paused_ns(time, gap, &next));
        busy_until_ns = MAX(busy_until_ns, time->work[i].interval.end_ns);
    }
    return busy_until_ns - first_ns - left_out_ns;
}
