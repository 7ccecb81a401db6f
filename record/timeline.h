/* The run's time outside kernels. */
#pragma once

#include "collector/spool/run.h"
#include "db/writer.h"

/* Writes the collector's pauses, and the wall time without them. */
void wg_write_timeline(struct wg_writer *writer, const struct wg_run *run, uint64_t origin_ns);
