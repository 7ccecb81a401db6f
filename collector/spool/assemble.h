/* Turns the raw samples of one traced launch into a wg_trace: sorted, with equal lane lists shared,
 * and trimmed to the budget. */
#pragma once

#include "collector/spool/reader.h"
#include "collector/spool/sampling.h"

struct wg_raw_trace {
    const struct wg_spool_trace *head;
    struct wg_span sites, blocks, warp_totals, requests, lists, line_accesses;
};

/* On success the caller clears *trace. */
struct wg_error *wg_trace_assemble(const struct wg_raw_trace *raw, struct wg_trace *trace);
