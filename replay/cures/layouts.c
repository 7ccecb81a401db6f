#include "replay/cures/layouts.h"

static const struct wg_target_pointer *anchor_of(const struct wg_target *target,
                                                 const struct wg_layout *layout)
{
    for (uint32_t i = 0; i < target->pointer_count; i++) {
        const struct wg_target_pointer *pointer = &target->pointers[i];
        if (pointer->offset == layout->pointer_offset && pointer->allocation.begin)
            return pointer;
    }
    return NULL;
}

/* Without a length, an array ends where the next one of its allocation starts. */
static uint64_t natural_end(const struct wg_target *target, const struct wg_target_pointer *anchor)
{
    uint64_t end = anchor->allocation.end;
    uint64_t own = wg_target_overlapping(target, WG_BIT(anchor - target->pointers));
    for (uint32_t i = 0; i < target->pointer_count; i++) {
        const struct wg_target_pointer *other = &target->pointers[i];
        if (!(own & WG_BIT(i)) && other->value >= anchor->reach.end && other->value < end)
            end = other->value;
    }
    return end;
}

/* Takes in the pointers that reach into the array, and grows it by whole records to hold all that
 * they were seen to reach. */
static void gather_pointers(const struct wg_target *target, uint64_t record_bytes,
                            struct wg_array_move *move)
{
    for (uint64_t before = 0; before != move->pointers;) {
        before = move->pointers;
        for (uint32_t i = 0; i < target->pointer_count; i++) {
            const struct wg_target_pointer *pointer = &target->pointers[i];
            struct wg_address_range reach = pointer->reach;
            if (!pointer->measured)
                reach = (struct wg_address_range){pointer->value, pointer->value + 1};
            if (!wg_ranges_overlap(reach, move->array) &&
                !(move->pointers & WG_BIT(i) && reach.end))
                continue;
            move->pointers |= WG_BIT(i);
            if (reach.begin < move->array.begin)
                move->array.begin -= (move->array.begin - reach.begin + record_bytes - 1) /
                                     record_bytes * record_bytes;
            move->array.end = reach.end > move->array.end ? reach.end : move->array.end;
        }
    }
}

static struct wg_error *find_array(const struct wg_target *target, const struct wg_layout *layout,
                                   struct wg_array_move *move)
{
    const struct wg_target_pointer *anchor = anchor_of(target, layout);
    if (!anchor)
        return wg_error_create("no argument of this launch points to the array");
    *move = (struct wg_array_move){.pointers = WG_BIT(anchor - target->pointers)};
    uint64_t begin = anchor->value + (uint64_t)layout->start_bytes, end = anchor->allocation.end;
    if (!layout->array_bytes)
        end = natural_end(target, anchor);
    else if (begin < end && layout->array_bytes < end - begin)
        end = begin + layout->array_bytes;
    move->array = (struct wg_address_range){begin, end};
    gather_pointers(target, layout->record_bytes ? layout->record_bytes : 256, move);
    if (move->array.begin < anchor->allocation.begin || move->array.begin >= move->array.end ||
        move->array.end > anchor->allocation.end)
        return wg_error_create("the array does not lie within its allocation in this launch");
    if (target->code && target->flow->provenance.escaped & move->pointers)
        return wg_error_create("a pointer into the array is stored, or passed to a function");
    return NULL;
}

/* An edit is proposed by the cure of its first layout. It is tried whole or not at all. */
struct wg_error *wg_layouts_propose(enum wg_trial_cure cure, const struct wg_target *target,
                                    const struct wg_recipe *base, struct wg_recipes *recipes)
{
    const struct wg_trial_plan *plan = target->launch.plan;
    struct wg_recipe together = *base;
    for (uint32_t i = 0; i < plan->layout_count; i++) {
        struct wg_recipe edit = *base;
        for (uint32_t j = 0; j < plan->layout_count; j++) {
            if (plan->layouts[j].array == plan->layouts[i].array) {
                edit.cures |= WG_TRIAL_BIT(plan->layouts[j].cure);
                edit.layouts |= 1U << j;
            }
        }
        if (edit.layouts & ((1U << i) - 1))
            continue;
        if (plan->layouts[i].cure == cure)
            *WG_APPEND(recipes->items, recipes->count) = edit;
        struct wg_recipe more = {.cures = together.cures | edit.cures,
                                 .layouts = together.layouts | edit.layouts};
        if (plan->layouts[0].cure == cure && wg_recipe_is_feasible(target, &more)) {
            together.cures = more.cures;
            together.layouts = more.layouts;
        }
    }
    if (together.layouts != base->layouts)
        *WG_APPEND(recipes->items, recipes->count) = together;
    return NULL;
}

struct wg_error *wg_layouts_apply(enum wg_trial_cure cure, wg_layout_shaper *shape,
                                  struct wg_candidate *candidate)
{
    const struct wg_target *target = candidate->target;
    const struct wg_trial_plan *plan = target->launch.plan;
    struct wg_trial_edit *edit = &candidate->edit;
    for (uint32_t i = 0; i < plan->layout_count; i++) {
        if (!(candidate->recipe.layouts & 1u << i) || plan->layouts[i].cure != cure)
            continue;
        struct wg_array_move *move = &candidate->moves[edit->layout_count];
        struct wg_layout *layout = &edit->layouts[edit->layout_count++];
        *layout = plan->layouts[i];
        WG_TRY(find_array(target, layout, move));
        for (const struct wg_array_move *other = candidate->moves; other < move; other++)
            if (wg_ranges_overlap(other->array, move->array))
                return wg_error_create("two of the layouts are for one array");
        WG_TRY(shape(layout, move));
        const struct wg_target_pointer *anchor = anchor_of(target, layout);
        layout->start_bytes = (int64_t)(move->array.begin - anchor->value);
        layout->array_bytes = move->array.end - move->array.begin;
        WG_TRY(wg_map_addresses(candidate, move, anchor));
    }
    return NULL;
}
