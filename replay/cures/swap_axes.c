/* swap-axes: threadIdx.x takes over the work of y or z. In a kernel that splits one index in two,
 * the quotient and the remainder trade places. */
#include "replay/cures/cure.h"
#include "replay/cures/indices.h"

enum { LEAST_EXTENT = 8 };

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    WG_TRY(wg_target_needs_code(target));
    WG_TRY(wg_target_needs_lone_threads(target));
    struct wg_indexing indexing = wg_indexing_of(target);
    struct wg_recipe unswapped = *base;
    unswapped.swapped_axis = unswapped.split_extent = 0;
    size_t before = recipes->count;
    for (uint32_t axis = 1; axis < 3; axis++)
        if (indexing.axes[axis].use != WG_INDEX_UNUSED &&
            indexing.axes[axis].extent >= LEAST_EXTENT)
            wg_recipes_extend(recipes, &unswapped, WG_TRIAL_SWAP_AXES)->swapped_axis = axis;
    for (unsigned i = 0; i < WG_MAX_SPLITS && indexing.splits[i]; i++)
        wg_recipes_extend(recipes, &unswapped, WG_TRIAL_SWAP_AXES)->split_extent =
            indexing.splits[i];
    return recipes->count > before ? NULL : wg_error_create("its threads lie along one axis");
}

const struct wg_rewrite wg_rewrite_swap_axes = {WG_TRIAL_SWAP_AXES, propose, wg_reshape};
