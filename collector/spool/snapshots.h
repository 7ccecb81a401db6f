/* Reading what a process has written about its snapshots. */
#pragma once

#include "collector/spool/run.h"

struct wg_snapshot_reader {
    size_t first;   /* The process's first in wg_run.snapshots. */
    size_t current; /* That the next records belong to, plus one; or 0. */
};

/* Ignores records of other kinds. */
void wg_snapshots_read(struct wg_snapshot_reader *reader, struct wg_run *run,
                       const struct wg_record *record);

/* Once the process's launches are all in the run, tells each one its snapshot. */
void wg_snapshots_link(const struct wg_snapshot_reader *reader, struct wg_run *run);
