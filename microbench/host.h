/* Times the link to the host, and launches and waits. */
#pragma once

#include "base/host_costs.h"
#include "microbench/stopwatch.h"

struct wg_error *wg_measure_host(const struct wg_stopwatch *stopwatch, struct wg_host_costs *costs);
