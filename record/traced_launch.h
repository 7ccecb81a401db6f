/* One traced launch, on its way from the spool to its packed form. */
#pragma once

#include "collector/spool/assemble.h"
#include "db/limits.h"
#include "db/plan.h"

struct wg_traced_launch {
    struct wg_raw_trace raw;
    struct wg_recording recording;
    uint32_t predecessor_classes[WG_LIMIT_PREDECESSORS];
    size_t operation_count;
    struct wg_notes caveats; /* For the class's notes. */

    /* Set by wg_traced_launch_pack. */
    struct wg_blob samples, context;
    bool differs_from_counts;
};

/* Takes in a record if it is part of a trace. The launch is whole once raw.head is set. */
void wg_traced_launch_add(struct wg_traced_launch *launch, const struct wg_plan *plan,
                          const struct wg_record *record);

struct wg_error *wg_traced_launch_pack(struct wg_traced_launch *launch,
                                       const struct wg_planned_class *class);
void wg_traced_launch_clear(struct wg_traced_launch *launch);
