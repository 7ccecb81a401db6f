/* struct-of-arrays: each field of the records gets an array of its own. With a matrix's row as the
 * record, that is the matrix transposed. */
#include "replay/cures/layouts.h"

enum { ALIGNED_RECORDS = 32 };

struct wg_error *wg_shape_planes(const struct wg_layout *layout, struct wg_array_move *move)
{
    uint64_t record = layout->record_bytes, field = layout->field_bytes;
    if (!field || record <= field || record % field)
        return wg_error_create("a record of %u bytes does not split into fields of %u",
                               layout->record_bytes, layout->field_bytes);
    uint64_t bytes = move->array.end - move->array.begin, records = bytes / record;
    /* Where the number of records is a guess, it is not left to misalign the planes. */
    if (bytes % record)
        records = (records / ALIGNED_RECORDS + 1) * ALIGNED_RECORDS;
    move->record_bytes = record;
    move->field_bytes = move->record_step = field;
    move->field_step = records * field;
    move->moved_bytes = records * record;
    return NULL;
}

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    return wg_layouts_propose(WG_TRIAL_STRUCT_OF_ARRAYS, target, base, recipes);
}

static struct wg_error *apply(struct wg_candidate *candidate)
{
    return wg_layouts_apply(WG_TRIAL_STRUCT_OF_ARRAYS, wg_shape_planes, candidate);
}

const struct wg_rewrite wg_rewrite_struct_of_arrays = {WG_TRIAL_STRUCT_OF_ARRAYS, propose, apply};
