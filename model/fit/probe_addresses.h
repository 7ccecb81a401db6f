/* Where a probe's threads load and store, by the formula of base/sample.h. */
#pragma once

#include "base/sample.h"
#include "base/trace.h"

/* The loads or the stores of a probe. */
struct wg_probe_side {
    uint64_t base, offsets[WG_PROBE_MOST_ACCESSES];
    uint32_t count, stride, pitch, advance, window, run;
};

void wg_probe_sides(const struct wg_probe *probe, struct wg_probe_side sides[2]);

/* Sites are the loads and then the stores. Warps are numbered over the whole grid. */
void wg_probe_address_lanes(const struct wg_probe *probe, const struct wg_probe_side sides[2],
                            uint32_t site, uint64_t warp, uint32_t round,
                            uint64_t addresses[WG_LANES]);

/* Adds the line sample to a trace that has its sites' totals. */
void wg_probe_sample_lines(const struct wg_probe *probe, uint32_t l2_bytes, struct wg_trace *trace);
