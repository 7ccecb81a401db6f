/* The log of a simulation. Each event follows one earlier event by one delay, so the chain behind
 * the last event is the critical path: it says what the time consists of. */
#pragma once

#include <stdint.h>

#include "model/simulation/delay.h"

/* A time, and the delay that leads to it from an event. */
struct wg_moment {
    double time;
    uint32_t event;
    uint32_t delay;
};

struct wg_event {
    double time;
    uint32_t cause : 26, delay : 6;
    float weight; /* How many delays of the real launch each one after this event stands for. */
};

struct wg_event_log {
    struct wg_event *events; /* The first is the start. */
    uint32_t count, capacity;
    struct wg_delays cycles;
};

struct wg_event_log wg_event_log_create(const struct wg_delays *cycles); /* Free `events`. */
void wg_event_log_grow(struct wg_event_log *log);

static inline uint32_t wg_event_add(struct wg_event_log *log, struct wg_moment moment, float weight)
{
    if (log->count == log->capacity)
        wg_event_log_grow(log);
    log->events[log->count] = (struct wg_event){moment.time, moment.event, moment.delay, weight};
    return log->count++;
}

static inline struct wg_moment wg_moment_after(const struct wg_event_log *log, uint32_t event,
                                               enum wg_delay delay, double count)
{
    return (struct wg_moment){log->events[event].time + count * log->cycles.of[delay], event,
                              delay};
}

/* A second delay after the first, of the same weight. */
static inline struct wg_moment wg_moment_then(struct wg_event_log *log, struct wg_moment moment,
                                              enum wg_delay delay, double count)
{
    uint32_t event = wg_event_add(log, moment, log->events[moment.event].weight);
    return wg_moment_after(log, event, delay, count);
}

static inline struct wg_moment wg_moment_later(struct wg_moment one, struct wg_moment other)
{
    return other.time > one.time ? other : one;
}

/* Adds `factor` times the delays of the critical path to `end`, as far as it lies between two
 * times. */
void wg_critical_path_add(const struct wg_event_log *log, uint32_t end, double from, double to,
                          double factor, struct wg_delays *counts);
