/* A candidate for a trial: a target with some cures applied, ready to be compiled and launched. */
#pragma once

#include "replay/cures/target.h"

/* Which cures, and how. The members of the cures that are left out are 0. */
struct wg_recipe {
    uint32_t cures;
    uint32_t register_limit;
    uint32_t block[3];
    uint32_t grid_factor; /* With a block: so many times the threads, for a grid-stride loop. */
    uint32_t swapped_axis, split_extent;
    uint32_t layouts; /* Bit i: layout i of the plan. */
    uint32_t coarsen_factor, coarsen_axis;
    uint32_t ahead_steps;
};

/* An array that the runner copies to memory of its own, in another layout, and back. The byte at
 * offset r * record + f * field + b goes to lead + r * record_step + f * field_step + b. */
struct wg_array_move {
    struct wg_address_range array;
    uint64_t record_bytes, field_bytes, record_step, field_step;
    uint64_t lead_bytes, moved_bytes;
    uint64_t pointers; /* The target's pointers that must follow it. */
};

struct wg_candidate {
    const struct wg_target *target;
    struct wg_recipe recipe;
    struct wg_trial_edit edit;                    /* Its grid and block are those to launch. */
    struct wg_array_move moves[WG_TRIAL_LAYOUTS]; /* One for each layout of the edit. */
    const struct wg_ptx_code *code;               /* The target's own, until a cure rewrites it. */
    /* The versions of the code that it has made. Each may refer to those before it. */
    struct wg_candidate_version {
        struct wg_ptx_code *code;
        struct wg_ptx_flow *flow;
    } * versions;
    size_t version_count;
};

/* Applies the recipe's cures. The error says why one cannot be; the candidate is filled in as far
 * as it got, and must be cleared either way. */
struct wg_error *wg_candidate_build(const struct wg_target *target, const struct wg_recipe *recipe,
                                    struct wg_candidate *candidate);
void wg_candidate_clear(struct wg_candidate *candidate);

bool wg_recipe_is_feasible(const struct wg_target *target, const struct wg_recipe *recipe);

/* The PTX to compile, or NULL if the original code serves. Free it. */
char *wg_candidate_module(const struct wg_candidate *candidate);

/* The launch's arguments, given where each move's memory starts, on 256 bytes. Free them. */
uint8_t *wg_candidate_arguments(const struct wg_candidate *candidate, const uint64_t *addresses);

uint64_t wg_recipe_key(const struct wg_recipe *recipe);

/* For the cures. The data flow of the code as it now is; it lasts as long as the candidate. */
struct wg_error *wg_candidate_flow(struct wg_candidate *candidate, struct wg_ptx_flow **flow);

/* The values of that flow in this launch. They live in `arena`. */
void wg_candidate_values(const struct wg_candidate *candidate, const struct wg_ptx_flow *flow,
                         struct wg_arena **arena, struct wg_ptx_values *values);

/* Starts the next version of the code, without statements, for a cure to fill. */
struct wg_ptx_code *wg_candidate_rewrite(struct wg_candidate *candidate);
