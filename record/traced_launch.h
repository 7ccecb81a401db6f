/* One traced launch, on its way from the spool to its packed form. */
#pragma once

#include "collector/spool/assemble.h"
#include "db/limits.h"
#include "db/plan.h"

/* Finds the class of an earlier launch by its shape and variant. */
struct wg_class_finder {
    struct wg_map *ids;
};

/* A `variant` of -1 stands for all that have no entry of their own. The first entry of each holds.
 */
void wg_class_finder_add(struct wg_class_finder *finder, uint64_t shape, int64_t variant,
                         uint32_t id);
void wg_class_finder_clear(struct wg_class_finder *finder);

struct wg_traced_launch {
    struct wg_raw_trace raw;
    struct wg_recording recording;
    uint32_t predecessor_classes[WG_LIMIT_PREDECESSORS];
    const struct wg_spool_work *work; /* The launch itself, or NULL. */
    struct wg_notes caveats;          /* For the class's notes. */

    /* Set by wg_traced_launch_pack. */
    struct wg_blob samples, context;
    double grid_share;
    bool differs_from_counts;
};

/* Takes in a record if it is part of a trace. The launch is whole once raw.head is set. */
void wg_traced_launch_add(struct wg_traced_launch *launch, const struct wg_class_finder *finder,
                          const struct wg_record *record);

/* The recording stays, and is large. */
struct wg_error *wg_traced_launch_pack(struct wg_traced_launch *launch,
                                       const struct wg_planned_class *class);

/* The trace and its caveats. */
void wg_traced_launch_write(struct wg_writer *writer, uint32_t class_id,
                            const struct wg_traced_launch *launch);
void wg_traced_launch_clear(struct wg_traced_launch *launch);
