/* Tells apart the launches of one shape that do different work. Arguments alone cannot tell a size
 * from a step number, so times decide. */
#pragma once

#include "collector/spool/run.h"

enum { WG_MAX_WORK_KINDS = 8 };

/* Whether a launch's time is the kernel's own, if perhaps a little long. */
static inline bool wg_has_usable_time(const struct wg_run_launch *launch)
{
    return launch->timing && !(launch->flags & (WG_LAUNCH_COUNTED | WG_LAUNCH_MIGRATED));
}

static inline bool wg_has_clean_time(const struct wg_run_launch *launch)
{
    return wg_has_usable_time(launch) &&
           !(launch->flags & (WG_LAUNCH_AFTER_COUNTED | WG_LAUNCH_SNAPSHOT));
}

/* Gives each launch its kind, from 0 for the fastest, and returns how many kinds there are. */
uint32_t wg_find_work_kinds(const struct wg_run_launch *launches, size_t count, uint8_t *kinds);

/* Whether a launch that a snapshot has disturbed could be one that otherwise takes `clean_ns`. */
bool wg_could_take(double disturbed_ns, double clean_ns);

/* Snapshots crowd where the work keeps changing, and may leave only untypical launches clean. True
 * if more launches are unlike the median of the clean ones than there are of those. */
bool wg_needs_disturbed_times(const struct wg_run_launch *launches, size_t count, double clean_ns);

/* Whether two times are too far apart to be those of the same work, even as single launches. */
bool wg_times_are_unlike(double short_ns, double long_ns);
