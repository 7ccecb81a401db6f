/* Which launches are recorded. Thread-safe. */
#pragma once

#include "collector/guest/registry.h"
#include "collector/spool/config.h"

void wg_filter_start(const struct wg_collector_config *config);
void wg_filter_set_profiling(bool is_on); /* cudaProfilerStart and cudaProfilerStop. */

/* Whether profiling is on, and the calling thread is in the right NVTX ranges. */
bool wg_filter_covers_call(void);

/* The same for a launch, whose loss to cudaProfilerStop is noted. */
bool wg_filter_in_scope(void);

/* The calling thread's innermost NVTX range, or "". */
const char *wg_filter_range_name(void);

/* Tests a launch in scope by name, device and number, and counts it. */
bool wg_filter_takes(struct wg_code *code, int device);

/* The same without counting, for a graph's node, which is counted once it has run. */
bool wg_filter_may_take(struct wg_code *code, int device);

/* True once the last launch that -c allows has been taken. */
bool wg_filter_is_spent(void);

/* Keeps the times of rejected launches out of the spool. May err towards true. */
void wg_filter_reject(uint32_t correlation);
bool wg_filter_may_have_taken(uint32_t correlation);

/* Marks the profile as incomplete. */
void wg_filter_lose_launch(void);
