/* How long one process took, from its first work on the GPU to its last. */
#pragma once

#include <stddef.h>

#include "collector/spool/format.h"

/* A launch, copy or memset. */
struct wg_gpu_work {
    struct wg_spool_interval interval;
    uint32_t correlation; /* Counts the process's calls; 0 if it is not known. */
};

struct wg_process_time {
    struct wg_gpu_work *work;
    size_t work_count;
    struct wg_spool_interval *pauses; /* Grown by wg_grow. They may overlap. */
    size_t pause_count;
    uint32_t *breaks; /* Correlation ids from which on the filters have left calls out. */
    size_t break_count;
};

/* Time in a pause counts only while there is work. A gap in the work that has a break in it becomes
 * a pause, since the GPU may have been busy with what was left out. Sorts all three arrays. */
uint64_t wg_wall_time_ns(struct wg_process_time *time);
