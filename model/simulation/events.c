#include "model/simulation/events.h"

#include "base/memory.h"

struct wg_event_log wg_event_log_create(const struct wg_delays *cycles)
{
    enum { FIRST_CAPACITY = 1 << 12 };
    struct wg_event_log log = {wg_allocate(FIRST_CAPACITY, sizeof *log.events), 0, FIRST_CAPACITY,
                               *cycles};
    wg_event_add(&log, (struct wg_moment){0}, 1);
    return log;
}

void wg_event_log_grow(struct wg_event_log *log)
{
    log->events = wg_grow(log->events, log->count, sizeof *log->events);
    log->capacity *= 2;
}

void wg_critical_path_add(const struct wg_event_log *log, uint32_t end, double from, double to,
                          double factor, struct wg_delays *counts)
{
    const struct wg_event *event = &log->events[end];
    while (event > log->events && event->time > from) {
        const struct wg_event *cause = &log->events[event->cause];
        double cycles =
            (event->time < to ? event->time : to) - (cause->time > from ? cause->time : from);
        if (cycles > 0)
            counts->of[event->delay] +=
                factor * cause->weight * cycles / log->cycles.of[event->delay];
        event = cause;
    }
}
