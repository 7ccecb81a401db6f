#include "replay/cures/cure.h"

/* The cures that reason about addresses come before the layouts, which hide them. Coarsening
 * copies whole threads, so it takes the code and the blocks as all the others leave them. */
const struct wg_rewrite *const wg_rewrites[WG_TRIAL_CURES] = {
    &wg_rewrite_restrict,    &wg_rewrite_load_ahead, &wg_rewrite_struct_of_arrays,
    &wg_rewrite_compact,     &wg_rewrite_pad,        &wg_rewrite_swap_axes,
    &wg_rewrite_block_shape, &wg_rewrite_coarsen,    &wg_rewrite_registers,
};

struct wg_recipe *wg_recipes_extend(struct wg_recipes *recipes, const struct wg_recipe *base,
                                    enum wg_trial_cure cure)
{
    struct wg_recipe *recipe = WG_APPEND(recipes->items, recipes->count);
    *recipe = *base;
    recipe->cures |= WG_TRIAL_BIT(cure);
    return recipe;
}
