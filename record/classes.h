/* Sorts the launches of the first pass into classes, and picks the one that stands for each. */
#pragma once

#include "collector/spool/replays.h"
#include "record/work_kinds.h"

struct wg_launch_class {
    const struct wg_run_shape *shape; /* That of the representative, where grids differ. */
    struct wg_run_launch *launches;
    size_t launch_count;
    size_t grid_count;
    uint64_t least_blocks, most_blocks;
    bool is_split;                              /* The shape has other classes. */
    uint32_t variant;                           /* Then this tells it from them. */
    bool is_uneven;                             /* Its launches differ widely. */
    bool uses_disturbed;                        /* Too few launches are clean to speak for it. */
    double median_ns, total_ns;                 /* 0 if no launch has a usable time. */
    const struct wg_run_launch *representative; /* To be traced; NULL if none is safe. */
    const struct wg_replay *replay;             /* Of the representative, if it is usable. */
    const char *replay_failure;                 /* Otherwise a clause on why not, or NULL. */
    struct wg_span counts;                      /* wg_count[], or empty. */
};

/* The caller releases the result with wg_launch_classes_destroy. */
struct wg_launch_class *wg_classify(const struct wg_run *run, const struct wg_replays *replays,
                                    size_t *count);
void wg_launch_classes_destroy(struct wg_launch_class *classes, size_t count);
