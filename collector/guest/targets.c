#include "collector/guest/targets.h"

#include "base/map.h"
#include "base/rank.h"
#include "collector/guest/spool_writer.h"

enum { MAX_OBSTACLES = 3 };

static const struct wg_planned_launch *targets;
static uint32_t target_count;
static struct wg_map *first_by_shape; /* Not changed after the start. */
static atomic_uint unfinished;

static struct state {
    const struct wg_planned_launch *next; /* With the same shape. */
    atomic_bool is_taken, is_excused;
    atomic_uint obstacles;
} states[WG_MAX_TARGETS];

static struct state *state_of(const struct wg_planned_launch *target)
{
    return &states[target - targets];
}

bool wg_targets_start(const struct wg_collector_config *config)
{
    targets = (const struct wg_planned_launch *)(config + 1);
    target_count = config->target_count < WG_MAX_TARGETS ? config->target_count : WG_MAX_TARGETS;
    int rank = wg_job_rank();
    for (const struct wg_planned_launch *target = targets; target < targets + target_count;
         target++) {
        const struct wg_planned_launch *first = wg_map_find(first_by_shape, target->shape);
        if (target->rank != rank ||
            (!first && !wg_map_add(&first_by_shape, target->shape, (void *)target))) {
            state_of(target)->is_taken = true;
            continue;
        }
        if (first) {
            state_of(target)->next = state_of(first)->next;
            state_of(first)->next = target;
        }
        unfinished++;
    }
    return unfinished > 0;
}

/* The first open target of the shape after `target`, which may be NULL. */
static const struct wg_planned_launch *
next_open(const struct wg_shape *shape, const struct wg_planned_launch *target, uint32_t in_graph)
{
    target = target ? state_of(target)->next : wg_map_find(first_by_shape, shape->record.key);
    while (target &&
           (state_of(target)->is_taken || (target->flags & WG_TARGET_IN_GRAPH) != in_graph))
        target = state_of(target)->next;
    return target;
}

const struct wg_planned_launch *wg_targets_match(const struct wg_shape *shape, uint32_t ordinal,
                                                 uint32_t variant)
{
    for (const struct wg_planned_launch *target = NULL; (target = next_open(shape, target, 0));) {
        bool is_the_one = ordinal == target->ordinal && target->flags & WG_TARGET_SOLE_PROCESS;
        bool is_alike = variant == target->variant || target->flags & WG_TARGET_ANY_VARIANT;
        if (is_the_one || (is_alike && ordinal >= target->ordinal))
            return target;
    }
    return NULL;
}

const struct wg_planned_launch *wg_targets_match_node(const struct wg_shape *shape,
                                                      uint32_t ordinal, uint32_t occurrence,
                                                      uint32_t siblings)
{
    const struct wg_planned_launch *target = NULL;
    while ((target = next_open(shape, target, WG_TARGET_IN_GRAPH))) {
        bool is_alike =
            target->flags & WG_TARGET_ANY_VARIANT || occurrence == target->ordinal % siblings;
        if (ordinal == target->ordinal || (is_alike && ordinal > target->ordinal))
            break;
    }
    return target;
}

bool wg_targets_need(const struct wg_module *module)
{
    for (const struct wg_planned_launch *target = targets; target < targets + target_count;
         target++) {
        if (state_of(target)->is_taken || !(target->flags & WG_TARGET_STAY_PATCHED))
            continue;
        const struct wg_code *code = wg_registry_code(target->code);
        if (code && wg_cubin_code(module->cubin, code->name).data)
            return true;
    }
    return false;
}

bool wg_target_claim(const struct wg_planned_launch *target)
{
    if (atomic_exchange(&state_of(target)->is_taken, true))
        return false;
    if (wg_spool_mark(WG_CLAIM_PREFIX, target->class_id))
        return true;
    unfinished--;
    return false;
}

static void note_problem(const struct wg_planned_launch *target, const char *problem,
                         const char *detail)
{
    wg_spool_note(target->shape, "%s%s%s%s", problem, detail ? " (" : "", detail ? detail : "",
                  detail ? ")" : "");
}

void wg_target_finish(const struct wg_planned_launch *target, const char *problem,
                      const char *detail)
{
    if (problem)
        note_problem(target, problem, detail);
    wg_spool_mark(WG_DONE_PREFIX, target->class_id);
    unfinished--;
}

void wg_target_excuse(const struct wg_planned_launch *target, const char *obstacle)
{
    if (!atomic_exchange(&state_of(target)->is_excused, true))
        note_problem(target, obstacle, NULL);
}

void wg_target_postpone(const struct wg_planned_launch *target, const char *obstacle)
{
    wg_target_excuse(target, obstacle);
    if (++state_of(target)->obstacles >= MAX_OBSTACLES && wg_target_claim(target))
        wg_target_finish(target, obstacle, NULL);
}

bool wg_targets_are_finished(void)
{
    return unfinished == 0;
}
