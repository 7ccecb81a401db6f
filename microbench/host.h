/* Times what the host's side of a program costs. */
#pragma once

#include "base/host_costs.h"
#include "microbench/stopwatch.h"

/* The link, and launches and waits; and then the two below. */
struct wg_error *wg_measure_host(const struct wg_stopwatch *stopwatch, struct wg_host_costs *costs);

/* Pageable copies and pinning. Where the host refuses to pin, those costs stay 0. `device` is a
 * buffer of 64 MiB, which is overwritten. */
struct wg_error *wg_measure_host_memory(void *device, struct wg_host_costs *costs);

/* Building and launching graphs. */
struct wg_error *wg_measure_graphs(char *device, cudaStream_t stream, struct wg_host_costs *costs);
