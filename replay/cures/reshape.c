/* Launches a kernel with other blocks or swapped axes. Where the code needs it, a prologue works
 * out the indices that each thread had before. */
#include <inttypes.h>
#include <string.h>

#include "replay/cures/division.h"
#include "replay/cures/indices.h"

enum { MAX_GRID_YZ = 65535 };

static unsigned old_axis(const struct wg_recipe *recipe, unsigned axis)
{
    return axis == 0 ? recipe->swapped_axis : axis == recipe->swapped_axis ? 0 : axis;
}

/* How many values the quotient of a split index takes. */
static uint64_t quotients(const struct wg_axis_use *x, uint32_t split)
{
    return ((x->limit ? x->limit : x->extent) + split - 1) / split;
}

void wg_swapped_extents(const struct wg_indexing *indexing, const struct wg_recipe *recipe,
                        uint64_t extents[3])
{
    for (unsigned axis = 0; axis < 3; axis++)
        extents[axis] = indexing->axes[old_axis(recipe, axis)].extent;
    if (recipe->split_extent)
        extents[0] = quotients(&indexing->axes[0], recipe->split_extent) * recipe->split_extent;
    if (recipe->grid_factor)
        extents[0] *= recipe->grid_factor;
}

void wg_append_with_indices(struct wg_ptx_code *out, const struct wg_ptx_statement *statement,
                            const uint32_t *registers, const uint32_t *labels,
                            uint32_t indices[WG_PTX_INDICES][3])
{
    struct wg_ptx_term *terms = wg_ptx_append_renamed(out, statement, registers, labels);
    for (struct wg_ptx_term *term = terms; term < terms + statement->term_count; term++) {
        enum wg_ptx_index index;
        unsigned axis;
        if (wg_ptx_decode_index(term, &index, &axis) && indices[index][axis]) {
            term->kind = WG_PTX_REGISTER;
            term->id = indices[index][axis];
            term->text = NULL;
        }
    }
}

static void emit_guard(struct wg_ptx_code *out, uint32_t global, uint64_t extent)
{
    uint32_t outside = wg_ptx_new_register(out, ".pred");
    wg_ptx_emit(out, "setp.ge.u32 #%u, #%u, %" PRIu64 "; @#%u ret;", outside, global, extent,
                outside);
}

static uint32_t emit_global_index(struct wg_ptx_code *out, unsigned axis)
{
    uint32_t global = wg_ptx_new_bits(out, 32), size = wg_ptx_new_bits(out, 32);
    uint32_t block = wg_ptx_new_bits(out, 32), thread = wg_ptx_new_bits(out, 32);
    char name = "xyz"[axis];
    wg_ptx_emit(out, "mov.u32 #%u, %%ctaid.%c; mov.u32 #%u, %%ntid.%c; mov.u32 #%u, %%tid.%c;",
                block, name, size, name, thread, name);
    wg_ptx_emit(out, "mad.lo.s32 #%u, #%u, #%u, #%u;", global, block, size, thread);
    return global;
}

/* The old index whose remainder by `split` is this one's quotient by `count`, and the reverse. */
static uint32_t emit_swapped_split(struct wg_ptx_code *out, uint32_t global, uint32_t split,
                                   uint64_t count)
{
    uint32_t old = wg_ptx_new_bits(out, 32);
    struct wg_division division = wg_emit_division(out, global, count);
    wg_ptx_emit(out, "mad.lo.s32 #%u, #%u, %u, #%u;", old, division.remainder, split,
                division.quotient);
    return old;
}

static uint32_t emit_constant(struct wg_ptx_code *out, uint32_t value)
{
    uint32_t id = wg_ptx_new_bits(out, 32);
    wg_ptx_emit(out, "mov.u32 #%u, %u;", id, value);
    return id;
}

static void restore_indices(struct wg_candidate *candidate, const struct wg_indexing *indexing,
                            const uint64_t extents[3])
{
    const struct wg_ptx_code *code = candidate->code;
    const struct wg_recipe *recipe = &candidate->recipe;
    const struct wg_target_launch *launch = &candidate->target->launch;
    struct wg_ptx_code *out = wg_candidate_rewrite(candidate);
    uint32_t indices[WG_PTX_INDICES][3];
    wg_ptx_emit(out, "^%u:", wg_ptx_new_label(out));
    for (unsigned axis = 0; axis < 3; axis++) {
        unsigned old = old_axis(recipe, axis);
        const struct wg_axis_use *use = &indexing->axes[old];
        uint32_t global = emit_global_index(out, axis);
        if (extents[axis] % candidate->edit.block[axis])
            emit_guard(out, global, extents[axis]);
        if (axis == 0 && recipe->split_extent)
            global = emit_swapped_split(out, global, recipe->split_extent,
                                        quotients(use, recipe->split_extent));
        if (extents[axis] > use->extent)
            emit_guard(out, global, use->extent);
        /* Code that adds the two indices up again need not be given them apart. */
        struct wg_division parts = {emit_constant(out, 0), global};
        if (use->use == WG_INDEX_APART)
            parts = wg_emit_division(out, global, launch->block[old]);
        indices[WG_PTX_CTAID][old] = parts.quotient;
        indices[WG_PTX_TID][old] = parts.remainder;
        indices[WG_PTX_NTID][old] = emit_constant(out, launch->block[old]);
        indices[WG_PTX_NCTAID][old] = emit_constant(out, launch->grid[old]);
    }
    for (size_t at = 0; at < code->count; at++)
        wg_append_with_indices(out, &code->statements[at], NULL, NULL, indices);
}

static struct wg_error *check_bounds(const struct wg_ptx_code *code, const uint32_t block[3])
{
    const uint32_t *most = code ? code->bounds.max_block : NULL;
    if (code && code->bounds.required_block[0])
        return wg_error_create("it is compiled for one block size");
    if (most && most[0] && block[0] * block[1] * block[2] > (uint64_t)most[0] * most[1] * most[2])
        return wg_error_create("its __launch_bounds__ allow no such block");
    return NULL;
}

struct wg_error *wg_reshape(struct wg_candidate *candidate)
{
    const struct wg_recipe *recipe = &candidate->recipe;
    struct wg_trial_edit *edit = &candidate->edit;
    WG_TRY(wg_target_needs_lone_threads(candidate->target));
    if (recipe->block[0])
        memcpy(edit->block, recipe->block, sizeof edit->block);
    WG_TRY(check_bounds(candidate->code, edit->block));
    struct wg_indexing indexing = wg_indexing_of(candidate->target);
    uint64_t extents[3];
    wg_swapped_extents(&indexing, recipe, extents);
    for (unsigned axis = 0; axis < 3; axis++) {
        const struct wg_axis_use *use = &indexing.axes[old_axis(recipe, axis)];
        uint64_t blocks = (extents[axis] + edit->block[axis] - 1) / edit->block[axis];
        if (extents[axis] > INT32_MAX || (axis && blocks > MAX_GRID_YZ))
            return wg_error_create("the grid would be too large");
        edit->grid[axis] = (uint32_t)blocks;
        bool same = old_axis(recipe, axis) == axis &&
                    edit->block[axis] == candidate->target->launch.block[axis];
        edit->rewrites_indices |= !same && use->use >= WG_INDEX_FIXED_BLOCK;
        edit->adds_guard |= extents[axis] % edit->block[axis] && !use->limit;
    }
    edit->swapped_axis = recipe->swapped_axis;
    edit->split_extent = recipe->split_extent;
    bool rewrites =
        edit->swapped_axis || edit->split_extent || edit->rewrites_indices || edit->adds_guard;
    if (recipe->grid_factor && (rewrites || !indexing.strides))
        return wg_error_create("more threads need a plain grid-stride loop");
    if (rewrites) {
        WG_TRY(wg_target_needs_code(candidate->target));
        restore_indices(candidate, &indexing, extents);
    }
    return NULL;
}
