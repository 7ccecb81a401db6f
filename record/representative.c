#include "record/representative.h"

#include <math.h>

static const struct wg_run_shape *shape_of(const struct wg_run *run,
                                           const struct wg_run_launch *launch)
{
    return wg_map_find(run->shapes_by_key, launch->call->shape);
}

static const struct wg_run_counts *counts_of(const struct wg_run *run,
                                             const struct wg_run_launch *launch)
{
    const struct wg_run_shape *shape =
        launch->flags & WG_LAUNCH_COUNTED ? shape_of(run, launch) : NULL;
    for (size_t i = 0; shape && i < shape->counts_count; i++)
        if (shape->counts[i].process == launch->process &&
            shape->counts[i].ordinal == launch->call->ordinal)
            return &shape->counts[i];
    return NULL;
}

static bool is_variant_timed(const struct wg_launch_class *class, uint32_t variant)
{
    for (size_t i = 0; i < class->launch_count; i++)
        if (class->launches[i].call->variant == variant && wg_has_usable_time(&class->launches[i]))
            return true;
    return false;
}

static double distance_from_median(const struct wg_launch_class *class,
                                   const struct wg_run_launch *launch)
{
    return fabs((double)wg_run_duration_ns(launch) - class->median_ns);
}

/* Lower is better: the counted launch, or else an early one in steady state, outside a graph. */
static double unfitness(const struct wg_run *run, const struct wg_launch_class *class,
                        const struct wg_run_launch *launch)
{
    bool is_node = launch->flags & WG_LAUNCH_IN_GRAPH;
    if (launch->flags & WG_LAUNCH_CONDITIONAL ||
        (!is_node && !(launch->flags & WG_LAUNCH_ENDED_ALONE)))
        return INFINITY;
    if (class->is_uneven || class->grid_count > 1)
        return wg_has_usable_time(launch) ? distance_from_median(class, launch) : INFINITY;
    if (counts_of(run, launch))
        return !class->is_split || is_variant_timed(class, launch->call->variant) ? 0 : INFINITY;
    return 1 + (launch->call->ordinal == 0) + 2 * is_node + (launch->timing ? 0 : 4);
}

/* A launch that was much faster did less work than the others. One that was much slower may only
 * have shared the GPU, or found its pages elsewhere. */
static bool is_typical(const struct wg_launch_class *class, const struct wg_run_launch *launch)
{
    return !wg_has_usable_time(launch) || class->is_uneven || class->grid_count > 1 ||
           !wg_times_are_unlike((double)wg_run_duration_ns(launch), class->median_ns);
}

static void choose_replayed(const struct wg_run *run, const struct wg_replays *replays,
                            struct wg_launch_class *class)
{
    for (size_t i = 0; i < class->launch_count; i++) {
        const struct wg_run_launch *launch = &class->launches[i];
        const struct wg_replay *replay =
            launch->snapshot
                ? wg_replays_find(replays, run->snapshots[launch->snapshot - 1].record->ticket)
                : NULL;
        if (replay && replay->trust == WG_TRUST_NONE)
            class->replay_failure = replay->reason;
        else if (replay && !wg_replay_is_usable(replay))
            class->replay_failure = "its trace was lost; the temporary folder may have been full, "
                                    "or the replay process killed";
        else if (replay && is_typical(class, launch) &&
                 (!class->replay || distance_from_median(class, launch) <
                                        distance_from_median(class, class->representative))) {
            class->replay = replay;
            class->representative = launch;
        }
    }
}

static void choose_unreplayed(const struct wg_run *run, struct wg_launch_class *class)
{
    double best = INFINITY;
    for (size_t i = 0; i < class->launch_count && best > 0; i++) {
        double own = unfitness(run, class, &class->launches[i]);
        if (own < best) {
            best = own;
            class->representative = &class->launches[i];
        }
    }
    for (size_t i = 0; i < class->launch_count && !class->replay_failure; i++)
        class->replay_failure = shape_of(run, &class->launches[i])->obstacle;
}

void wg_choose_representative(const struct wg_run *run, const struct wg_replays *replays,
                              struct wg_launch_class *class)
{
    choose_replayed(run, replays, class);
    if (!class->replay)
        choose_unreplayed(run, class);
    if (!class->representative)
        return;
    const struct wg_run_counts *counted = counts_of(run, class->representative);
    class->shape = shape_of(run, class->representative);
    if (class->replay || counted)
        class->counts = class->replay ? class->replay->counts : counted->counts;
}
