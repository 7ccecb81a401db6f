/* pad: rows get a longer pitch, or the whole array moves up, so that warps start on sectors. A
 * move alone changes only the arguments, so it needs no PTX. */
#include "replay/cures/layouts.h"

enum { ALLOCATION_ALIGNMENT = 256, MAX_GROWTH = 8 };

static struct wg_error *shape(const struct wg_layout *layout, struct wg_array_move *move)
{
    uint64_t row = layout->record_bytes ? layout->record_bytes : ALLOCATION_ALIGNMENT;
    uint64_t pitch = layout->record_bytes && layout->pitch_bytes ? layout->pitch_bytes : row;
    if (pitch < row || pitch > MAX_GROWTH * row || (pitch == row && !layout->shift_bytes))
        return wg_error_create("a pitch of %u bytes does not pad one of %u", layout->pitch_bytes,
                               layout->record_bytes);
    uint64_t rows = (move->array.end - move->array.begin + row - 1) / row;
    move->record_bytes = move->field_bytes = row;
    move->record_step = pitch;
    move->lead_bytes = (move->array.begin + layout->shift_bytes) % ALLOCATION_ALIGNMENT;
    move->moved_bytes = move->lead_bytes + rows * pitch;
    return NULL;
}

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    return wg_layouts_propose(WG_TRIAL_PAD, target, base, recipes);
}

static struct wg_error *apply(struct wg_candidate *candidate)
{
    return wg_layouts_apply(WG_TRIAL_PAD, shape, candidate);
}

const struct wg_rewrite wg_rewrite_pad = {WG_TRIAL_PAD, propose, apply};
