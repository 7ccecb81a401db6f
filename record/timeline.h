/* The run's time outside kernels. */
#pragma once

#include "record/call_sites.h"

/* Writes the copies, memsets, waits and pauses, and the wall time without the pauses. */
void wg_write_timeline(struct wg_writer *writer, const struct wg_run *run,
                       struct wg_call_sites *sites, uint64_t origin_ns);
