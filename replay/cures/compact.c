/* compact: the elements that a kernel takes at a constant stride come to lie side by side. What lay
 * between them goes to further planes, so that nothing is lost for the other kernels. */
#include "replay/cures/layouts.h"

static struct wg_error *shape(const struct wg_layout *layout, struct wg_array_move *move)
{
    uint32_t stride = layout->record_bytes, element = layout->field_bytes;
    if (!element || stride <= element || stride % element)
        return wg_error_create("a stride of %u bytes is no multiple of the element's %u", stride,
                               element);
    return wg_shape_planes(layout, move);
}

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    return wg_layouts_propose(WG_TRIAL_COMPACT, target, base, recipes);
}

static struct wg_error *apply(struct wg_candidate *candidate)
{
    return wg_layouts_apply(WG_TRIAL_COMPACT, shape, candidate);
}

const struct wg_rewrite wg_rewrite_compact = {WG_TRIAL_COMPACT, propose, apply};
