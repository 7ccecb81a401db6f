/* The table of cures that trials can try. Each has a file of its own. */
#pragma once

#include "replay/cures/candidate.h"

struct wg_recipes {
    struct wg_recipe *items;
    size_t count;
};

struct wg_rewrite {
    enum wg_trial_cure cure;
    /* Appends the recipes worth trying that add this cure to `base`, or vary it there. The error
     * says why the cure is illegal or has nothing to work on. */
    struct wg_error *(*propose)(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes);
    /* Rewrites the candidate's code and launch by its recipe, and describes that in its edit. */
    struct wg_error *(*apply)(struct wg_candidate *candidate);
};

extern const struct wg_rewrite wg_rewrite_restrict, wg_rewrite_load_ahead,
    wg_rewrite_struct_of_arrays, wg_rewrite_compact, wg_rewrite_pad, wg_rewrite_swap_axes,
    wg_rewrite_block_shape, wg_rewrite_coarsen, wg_rewrite_registers;

extern const struct wg_rewrite *const wg_rewrites[WG_TRIAL_CURES]; /* In the order of applying. */

/* Appends `base` with the cure's bit set, for the cure to fill in. */
struct wg_recipe *wg_recipes_extend(struct wg_recipes *recipes, const struct wg_recipe *base,
                                    enum wg_trial_cure cure);
