/* What the cures of layout share. The runner moves the array, and points the arguments at the copy.
 * The kernel then computes its old addresses, and the rewrite maps each to the new layout. */
#pragma once

#include "replay/cures/cure.h"

/* Fills in how the bytes of `move->array` are laid out anew, or says why the layout is no good. */
typedef struct wg_error *wg_layout_shaper(const struct wg_layout *layout,
                                          struct wg_array_move *move);

/* Proposes each edit of the plan alone, and all of them together. */
struct wg_error *wg_layouts_propose(enum wg_trial_cure cure, const struct wg_target *target,
                                    const struct wg_recipe *base, struct wg_recipes *recipes);
struct wg_error *wg_layouts_apply(enum wg_trial_cure cure, wg_layout_shaper *shape,
                                  struct wg_candidate *candidate);

wg_layout_shaper wg_shape_planes; /* A plane for each field. */

/* Rewrites the accesses to a moved array. `anchor` is one of its pointers. */
struct wg_error *wg_map_addresses(struct wg_candidate *candidate, const struct wg_array_move *move,
                                  const struct wg_target_pointer *anchor);
