/* What the trace pass and trials read from the profile that they extend. */
#pragma once

#include "db/writer.h"

struct wg_planned_class {
    struct wg_class_row row;     /* Without its NVTX range. */
    struct wg_target_row target; /* class_id is 0 if it has none. */
    bool is_traced;
    struct wg_blob counts; /* Packed; empty if there are none. */
};

struct wg_plan {
    struct wg_planned_class *classes; /* By id, less one. */
    size_t class_count;
    size_t target_count; /* Of those that await their trace. */
    struct wg_device *devices;
    size_t device_count;
};

static inline bool wg_plan_awaits_trace(const struct wg_planned_class *class)
{
    return class->target.class_id && !class->is_traced;
}

/* Whatever the result, the caller clears *plan. */
struct wg_error *wg_plan_read(const char *path, struct wg_plan *plan);
void wg_plan_clear(struct wg_plan *plan);
