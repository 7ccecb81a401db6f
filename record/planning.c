#include "record/planning.h"

#include <stdint.h>
#include <stdio.h>

#include "analyzer/cubin/names.h"
#include "base/compare.h"
#include "base/memory.h"
#include "base/trace.h"
#include "collector/spool/config.h"

/* A traced launch is typically this much slower, and one that is only patched nearly so. */
enum { SLOWDOWN = 100, PATCHED_SLOWDOWN = 50 };
static const double trace_budget_ns = 300e9, patched_budget_ns = 120e9;

struct ranked {
    double total_ns;
    uint32_t index;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->total_ns != b->total_ns)
        return a->total_ns > b->total_ns ? -1 : 1;
    return WG_COMPARE(a->index, b->index);
}

static bool has_flag(const struct wg_launch_class *class, uint32_t flag)
{
    for (size_t i = 0; i < class->launch_count; i++)
        if (class->launches[i].flags & flag)
            return true;
    return false;
}

/* Every launch from a module that a graph uses stays patched for the rest of the run. */
static bool can_stay_patched(const struct wg_launch_class *classes, size_t count)
{
    struct wg_map *graph_cubins = NULL;
    for (size_t i = 0; i < count; i++) {
        uint64_t cubin = classes[i].shape->code->record->cubin;
        if (!wg_map_find(graph_cubins, cubin) && has_flag(&classes[i], WG_LAUNCH_IN_GRAPH))
            wg_map_add(&graph_cubins, cubin, &graph_cubins);
    }
    double total_ns = 0;
    for (size_t i = 0; i < count; i++)
        if (wg_map_find(graph_cubins, classes[i].shape->code->record->cubin))
            total_ns += classes[i].total_ns;
    wg_map_clear(&graph_cubins, NULL);
    return total_ns * PATCHED_SLOWDOWN <= patched_budget_ns;
}

static void apply_counts(struct wg_span recorded, struct wg_target_row *target)
{
    const struct wg_count *counts = (const void *)recorded.bytes;
    bool has_conflicts = false;
    for (size_t i = 0; i < WG_SPAN_COUNT(recorded, struct wg_count); i++) {
        target->expected_line_accesses += counts[i].tags;
        has_conflicts |= counts[i].wavefronts > counts[i].ideal_wavefronts;
    }
    if (!has_conflicts)
        target->flags &= ~WG_TARGET_SHARED;
}

static bool is_sole_process(const struct wg_run *run, const struct wg_launch_class *class)
{
    const struct wg_run_shape *shape = class->shape;
    uint32_t own = class->representative->process;
    for (size_t i = 0; i < shape->launch_count; i++) {
        uint32_t other = shape->launches[i].process;
        if (other != own && run->processes[other].rank == run->processes[own].rank)
            return false;
    }
    return true;
}

static struct wg_target_row target_of(const struct wg_run *run, const struct wg_launch_class *class)
{
    const struct wg_run_launch *launch = class->representative;
    bool may_wait = class->shape->code->record->traits & WG_CODE_MAY_WAIT;
    struct wg_target_row target = {
        .ordinal = launch->call->ordinal,
        .variant = launch->call->variant,
        .rank = run->processes[launch->process].rank,
        .flags = WG_TARGET_SHARED | (launch->flags & WG_LAUNCH_IN_GRAPH ? WG_TARGET_IN_GRAPH : 0) |
                 (class->is_split || may_wait ? 0 : WG_TARGET_ANY_VARIANT) |
                 (may_wait ? WG_TARGET_MAY_POLL : 0) |
                 (is_sole_process(run, class) ? WG_TARGET_SOLE_PROCESS : 0),
    };
    if (launch->snapshot && run->snapshots[launch->snapshot - 1].record->has_everything)
        target.flags |= WG_TARGET_EVERYTHING;
    if (class->counts.size > 0)
        apply_counts(class->counts, &target);
    return target;
}

static struct ranked *rank(const struct wg_launch_class *classes, size_t count)
{
    struct ranked *ranking = wg_allocate(count, sizeof *ranking);
    for (size_t i = 0; i < count; i++)
        ranking[i] = (struct ranked){classes[i].total_ns, i};
    qsort(ranking, count, sizeof *ranking, compare_ranked);
    return ranking;
}

bool *wg_choose_traced(const struct wg_launch_class *classes, size_t count, size_t max_traced)
{
    WG_AUTO_FREE struct ranked *ranking = rank(classes, count);
    bool *chosen = wg_allocate(count, sizeof *chosen);
    for (size_t i = 0; i < count && max_traced > 0; i++) {
        chosen[ranking[i].index] = classes[ranking[i].index].representative != NULL;
        max_traced -= chosen[ranking[i].index];
    }
    return chosen;
}

static const char *obstacle_of(const struct wg_launch_class *class, bool is_chosen, double spent_ns)
{
    if (!class->representative && has_flag(class, WG_LAUNCH_CONDITIONAL))
        return "it runs inside a graph's conditional node";
    if (!class->representative)
        return WG_MAY_WAIT_CLAUSE;
    if (!is_chosen)
        return "other kernels take more time; choose it with -k, or raise --max-traced";
    if (!class->replay && spent_ns + class->median_ns * SLOWDOWN > trace_budget_ns)
        return "tracing is about 100 times slower, and would take over five minutes; choose "
               "fewer kernels with -k, or profile a smaller problem";
    return NULL;
}

static void add_to_shortfall(struct wg_writer *writer, uint32_t id,
                             const struct wg_launch_class *class, double share,
                             struct wg_shortfall *shortfall)
{
    const char *failure = class->replay_failure ? class->replay_failure
                          : class->is_split
                              ? "no launch of its kind came while a snapshot was ready for it"
                              : "the time for replays was spent; --replay-budget gives more";
    wg_write_note(writer, id, WG_PASS_TRACE, "It was not traced, because %s.", failure);
    if (!shortfall->reason[0]) {
        WG_AUTO_FREE char *name = wg_demangle(class->shape->code->name);
        snprintf(shortfall->reason, sizeof shortfall->reason,
                 "%.60s could not be replayed, because %s.", name, failure);
    }
    shortfall->share += share;
}

struct wg_shortfall wg_write_plan(struct wg_writer *writer, const struct wg_run *run,
                                  const struct wg_launch_class *classes, const bool *chosen,
                                  size_t count, bool has_replayed)
{
    WG_AUTO_FREE struct ranked *ranking = rank(classes, count);
    uint32_t common_flags = can_stay_patched(classes, count) ? WG_TARGET_STAY_PATCHED : 0;
    struct wg_shortfall shortfall = {0};
    double spent_ns = 0, all_ns = 0;
    for (size_t i = 0; i < count; i++)
        all_ns += classes[i].total_ns;
    for (size_t i = 0; i < count; i++) {
        const struct wg_launch_class *class = &classes[ranking[i].index];
        uint32_t id = ranking[i].index + 1;
        const char *obstacle = obstacle_of(class, chosen[id - 1], spent_ns);
        if (obstacle) {
            wg_write_note(writer, id, WG_PASS_CUPTI, "It was not traced, because %s.", obstacle);
            continue;
        }
        struct wg_target_row target = target_of(run, class);
        target.class_id = id;
        target.flags |= common_flags;
        wg_write_target(writer, &target);
        if (class->replay)
            continue;
        spent_ns += class->median_ns * SLOWDOWN;
        if (has_replayed)
            add_to_shortfall(writer, id, class, all_ns > 0 ? class->total_ns / all_ns : 0,
                             &shortfall);
        else
            wg_write_note(writer, id, WG_PASS_TRACE,
                          "It has not been traced: the trace pass has not run.");
    }
    return shortfall;
}
