/* Turns CUPTI's activity buffers into spool records. */
#pragma once

#include "collector/cupti/api.h"
#include "collector/guest/graph_nodes.h"

CUptiResult wg_activity_register(void);

/* Graph nodes are first seen in these buffers, after the scope of their launch has changed. */
void wg_activity_expect_graph(uint32_t correlation, bool is_in_scope);

/* The duration of a recently flushed launch, or 0 if it is not known. */
uint64_t wg_activity_duration_ns(uint32_t correlation);

/* Has a launch's time passed on to the choice of snapshots. A graph has no shape, and needs this
 * only if it `has_snapshot`. */
void wg_activity_expect_launch(uint32_t correlation, struct wg_shape *shape, uint32_t setting,
                               bool has_snapshot);

/* Has the durations of one launch's nodes put into their steps, until the next call. */
void wg_activity_watch(uint32_t correlation, struct wg_node *const *nodes,
                       struct wg_snapshot_step *steps, size_t count);
