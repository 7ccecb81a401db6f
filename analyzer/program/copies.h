/* Tells which copies are needless, and which are slow. Private to analyzer/program/. */
#pragma once

#include "analyzer/report.h"
#include "base/host_costs.h"
#include "base/map.h"

/* Of one process, so far. Release it with wg_copy_history_clear. */
struct wg_copy_history {
    uint64_t launches;
    struct wg_map *by_address;
    size_t address_count;
    struct wg_map *host_buffers; /* By address: their places in wg_run_time.buffers, from 1. */
};

void wg_copy_history_clear(struct wg_copy_history *history);

/* Adds to *total, and to the report's host buffers, what could be saved of the process's next copy
 * or memset, before which the GPU has been idle for `idle_us`. */
void wg_price_copy(struct wg_report *report, const struct wg_host_costs *costs,
                   const struct wg_operation *operation, double idle_us,
                   struct wg_copy_history *history, struct wg_call_total *total);

/* For each operation, whether it carries the same bytes as the last between its addresses: as was
 * seen, or for the second of a large upload, as the third does. The caller frees the result. */
bool *wg_find_unchanged_copies(const struct wg_profile *profile);
