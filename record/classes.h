/* Sorts the launches of the first pass into classes, and picks the one that stands for each. */
#pragma once

#include "collector/spool/run.h"

struct wg_launch_class {
    const struct wg_run_shape *shape;
    struct wg_run_launch *launches;
    size_t launch_count;
    bool is_split;              /* The shape has other classes. */
    bool is_uneven;             /* Launches with the same arguments differ widely. */
    double median_ns, total_ns; /* 0 if no launch has a usable time. */
    const struct wg_run_launch *representative; /* To be traced; NULL if none is safe. */
    const struct wg_run_counts *counts;         /* Or NULL. */
};

/* The caller releases the result with wg_launch_classes_destroy. */
struct wg_launch_class *wg_classify(const struct wg_run *run, size_t *count);
void wg_launch_classes_destroy(struct wg_launch_class *classes, size_t count);

/* Whether a launch's time is the kernel's own, if perhaps a little long. */
static inline bool wg_has_usable_time(const struct wg_run_launch *launch)
{
    return launch->timing && !(launch->flags & (WG_LAUNCH_COUNTED | WG_LAUNCH_MIGRATED));
}
