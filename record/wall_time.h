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
};

/* Makes a pause of each gap in the work that is longer than `shortest_ns` and in which one of the
 * calls was made. These are correlation ids. Sorts them and the work. */
void wg_pause_gaps(struct wg_process_time *time, uint32_t *calls, size_t count,
                   uint64_t shortest_ns);

/* Time in a pause counts only while there is work. Sorts the work and the pauses. */
uint64_t wg_wall_time_ns(struct wg_process_time *time);
