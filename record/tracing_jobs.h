/* Having snapshots counted and traced, and writing the verdict on each into the spool folder. */
#pragma once

#include <stdio.h>

#include "record/broker.h"

struct wg_tracing_jobs {
    FILE *verdicts;
    struct wg_replayed_launch *replayed;
    size_t replayed_count;
    bool gives_no_counts;
};

/* Whatever the result, the caller clears *jobs, once the broker has finished. */
struct wg_error *wg_tracing_jobs_open(struct wg_tracing_jobs *jobs, const char *spool_folder,
                                      struct wg_snapshot_handler *handler);
void wg_tracing_jobs_clear(struct wg_tracing_jobs *jobs);
