#include "record/timeline.h"

#include <sys/param.h>

#include "base/memory.h"

static void widen(struct wg_spool_interval *span, uint64_t start_ns, uint64_t end_ns)
{
    span->start_ns = span->end_ns ? MIN(span->start_ns, start_ns) : start_ns;
    span->end_ns = MAX(span->end_ns, end_ns);
}

/* Each process has a timeline of its own, and kernel times are summed over them too. */
void wg_write_timeline(struct wg_writer *writer, const struct wg_run *run, uint64_t origin_ns)
{
    WG_AUTO_FREE struct wg_spool_interval *spans = wg_allocate(run->process_count, sizeof *spans);
    for (size_t i = 0; i < run->shape_count; i++) {
        for (size_t j = 0; j < run->shapes[i]->launch_count; j++) {
            const struct wg_run_launch *launch = &run->shapes[i]->launches[j];
            if (launch->timing)
                widen(&spans[launch->process], launch->timing->start_ns, launch->timing->end_ns);
        }
    }
    uint64_t wall_ns = 0;
    for (size_t i = 0; i < run->process_count; i++)
        wall_ns += spans[i].end_ns - spans[i].start_ns;
    for (size_t i = 0; i < run->pause_count; i++) {
        const struct wg_run_pause *pause = &run->pauses[i];
        struct wg_operation operation = {
            WG_PAUSE, .start_ns = (int64_t)(pause->interval.start_ns - origin_ns),
            .duration_ns = pause->interval.end_ns - pause->interval.start_ns};
        uint64_t from = MAX(pause->interval.start_ns, spans[pause->process].start_ns);
        uint64_t to = MIN(pause->interval.end_ns, spans[pause->process].end_ns);
        wall_ns -= MIN(wall_ns, to > from ? to - from : 0);
        wg_write_operation(writer, pause->process + 1, &operation, NULL);
    }
    wg_write_wall_time(writer, wall_ns);
}
