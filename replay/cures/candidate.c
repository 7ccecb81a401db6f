#include "replay/cures/candidate.h"

#include <string.h>

#include "base/hash.h"
#include "replay/cures/cure.h"

struct wg_error *wg_candidate_build(const struct wg_target *target, const struct wg_recipe *recipe,
                                    struct wg_candidate *candidate)
{
    memset(candidate, 0, sizeof *candidate); /* Its padding too, since the edit is written out. */
    candidate->target = target;
    candidate->recipe = *recipe;
    candidate->code = target->code;
    candidate->edit.cures = recipe->cures;
    memcpy(candidate->edit.grid, target->launch.grid, sizeof target->launch.grid);
    memcpy(candidate->edit.block, target->launch.block, sizeof target->launch.block);
    for (size_t i = 0; i < WG_TRIAL_CURES; i++)
        if (recipe->cures & WG_TRIAL_BIT(wg_rewrites[i]->cure))
            WG_TRY(wg_rewrites[i]->apply(candidate));
    return NULL;
}

void wg_candidate_clear(struct wg_candidate *candidate)
{
    for (size_t i = 0; i < candidate->version_count; i++) {
        wg_ptx_flow_destroy(candidate->versions[i].flow);
        wg_ptx_code_destroy(candidate->versions[i].code);
    }
    free(candidate->versions);
    candidate->versions = NULL;
    candidate->version_count = 0;
    candidate->code = NULL;
}

bool wg_recipe_is_feasible(const struct wg_target *target, const struct wg_recipe *recipe)
{
    struct wg_candidate candidate;
    struct wg_error *error = wg_candidate_build(target, recipe, &candidate);
    bool feasible = !error;
    wg_error_destroy(error);
    wg_candidate_clear(&candidate);
    return feasible;
}

char *wg_candidate_module(const struct wg_candidate *candidate)
{
    return candidate->version_count ? wg_ptx_code_print(candidate->code) : NULL;
}

uint8_t *wg_candidate_arguments(const struct wg_candidate *candidate, const uint64_t *addresses)
{
    const struct wg_target *target = candidate->target;
    uint8_t *arguments = wg_allocate(target->launch.argument_bytes + 1, 1);
    if (target->launch.argument_bytes)
        memcpy(arguments, target->launch.arguments, target->launch.argument_bytes);
    for (uint32_t m = 0; m < candidate->edit.layout_count; m++) {
        const struct wg_array_move *move = &candidate->moves[m];
        for (uint32_t i = 0; i < target->pointer_count; i++) {
            const struct wg_target_pointer *pointer = &target->pointers[i];
            uint64_t moved = addresses[m] + move->lead_bytes + (pointer->value - move->array.begin);
            if (move->pointers & WG_BIT(i))
                memcpy(arguments + pointer->offset, &moved, sizeof moved);
        }
    }
    return arguments;
}

uint64_t wg_recipe_key(const struct wg_recipe *recipe)
{
    return wg_hash(WG_HASH_START, recipe, sizeof *recipe);
}

struct wg_error *wg_candidate_flow(struct wg_candidate *candidate, struct wg_ptx_flow **flow)
{
    WG_TRY(wg_target_needs_code(candidate->target));
    if (!candidate->version_count) {
        *flow = candidate->target->flow;
        return NULL;
    }
    struct wg_candidate_version *last = &candidate->versions[candidate->version_count - 1];
    if (!last->flow)
        WG_TRY(wg_ptx_flow_create(last->code, candidate->target->flow->is_pointer, &last->flow));
    *flow = last->flow;
    return NULL;
}

void wg_candidate_values(const struct wg_candidate *candidate, const struct wg_ptx_flow *flow,
                         struct wg_arena **arena, struct wg_ptx_values *values)
{
    struct wg_ptx_launch *launch = wg_arena_allocate(arena, 1, sizeof *launch);
    launch->arguments = candidate->target->launch.arguments;
    launch->is_pointer = flow->is_pointer;
    memcpy(launch->grid, candidate->edit.grid, sizeof launch->grid);
    memcpy(launch->block, candidate->edit.block, sizeof launch->block);
    wg_ptx_values_build(&flow->ssa, launch, arena, values);
}

struct wg_ptx_code *wg_candidate_rewrite(struct wg_candidate *candidate)
{
    struct wg_ptx_code *code = wg_ptx_code_derive(candidate->code);
    WG_APPEND(candidate->versions, candidate->version_count)->code = code;
    candidate->code = code;
    return code;
}
