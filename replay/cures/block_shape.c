/* block-shape: the same threads in blocks of another size or shape. A grid-stride loop takes any
 * number of threads, so if it has too few to fill the GPU, it is given more. */
#include <string.h>

#include "replay/cures/cure.h"
#include "replay/cures/indices.h"

enum { MAX_THREADS = 1024, MAX_BLOCK_Z = 64, WARP = 32, SM_THREADS = 2048 };

static const uint32_t line_shapes[][3] = {{32, 1, 1},  {64, 1, 1},  {128, 1, 1},
                                          {256, 1, 1}, {512, 1, 1}, {1024, 1, 1}};
/* The narrow ones serve kernels in which x and y each walk across the rows of some array. */
static const uint32_t tile_shapes[][3] = {{32, 8, 1},  {64, 4, 1},  {128, 2, 1}, {32, 4, 1},
                                          {256, 1, 1}, {32, 16, 1}, {8, 16, 1},  {32, 4, 2}};

struct proposal {
    const struct wg_target *target;
    const struct wg_recipe *base;
    struct wg_recipes *recipes;
    uint64_t extents[3];
};

/* A block is cut to the extents, and what it loses along one axis goes to the next. */
static void fit(const uint64_t extents[3], uint32_t block[3])
{
    for (unsigned step = 0, spare = 1; step < 4; step++) {
        unsigned axis = step % 3;
        uint32_t wanted = block[axis] * spare;
        block[axis] = wanted < extents[axis] ? wanted : (uint32_t)extents[axis];
        block[axis] += !block[axis];
        if (axis == 2 && block[axis] > MAX_BLOCK_Z)
            block[axis] = MAX_BLOCK_Z;
        spare = wanted / block[axis];
    }
}

static void add_shape(const struct proposal *proposal, const uint32_t shape[3])
{
    const uint64_t *extents = proposal->extents;
    uint32_t block[3] = {shape[0], shape[1], shape[2]};
    uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
    if (!threads || threads > MAX_THREADS || (block[0] | block[1] | block[2]) > 2 * MAX_THREADS)
        return;
    fit(extents, block);
    double launched = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        launched *= 1 + (double)((block[axis] - extents[axis] % block[axis]) % block[axis]) /
                            (double)extents[axis];
    if (launched > (proposal->target->code ? 1.25 : 1) ||
        !memcmp(block, proposal->target->launch.block, sizeof block))
        return;
    memcpy(wg_recipes_extend(proposal->recipes, proposal->base, WG_TRIAL_BLOCK_SHAPE)->block, block,
           sizeof block);
}

/* To about once, and about eight times, what the GPU holds at a time. */
static void add_larger_grids(const struct wg_target *target, const struct wg_recipe *base,
                             struct wg_recipes *recipes)
{
    const uint32_t *grid = target->launch.grid, *block = target->launch.block;
    double threads = (double)grid[0] * grid[1] * grid[2] * block[0] * block[1] * block[2];
    for (uint32_t waves = 1; waves <= 8; waves *= 8) {
        uint32_t factor = (uint32_t)(waves * target->launch.sm_count * SM_THREADS / threads);
        if (factor < 2)
            continue;
        struct wg_recipe *recipe = wg_recipes_extend(recipes, base, WG_TRIAL_BLOCK_SHAPE);
        if (!base->block[0])
            memcpy(recipe->block, block, sizeof recipe->block);
        recipe->grid_factor = factor;
    }
}

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    WG_TRY(wg_target_needs_lone_threads(target));
    struct proposal proposal = {.target = target, .base = base, .recipes = recipes};
    struct wg_indexing indexing = wg_indexing_of(target);
    if (indexing.strides)
        add_larger_grids(target, base, recipes);
    wg_swapped_extents(&indexing, base, proposal.extents);
    const struct wg_trial_plan *plan = target->launch.plan;
    for (uint32_t i = 0; i < plan->shape_count && i < WG_TRIAL_SHAPES; i++)
        add_shape(&proposal, plan->shapes[i]);
    bool is_line = proposal.extents[1] == 1 && proposal.extents[2] == 1;
    for (size_t i = 0; i < (is_line ? WG_COUNT(line_shapes) : WG_COUNT(tile_shapes)); i++)
        add_shape(&proposal, is_line ? line_shapes[i] : tile_shapes[i]);
    /* Few threads reach every SM only in blocks of a warp, or of less. */
    double threads = (double)proposal.extents[0] * proposal.extents[1] * proposal.extents[2];
    if (threads < 8.0 * WARP * target->launch.sm_count)
        add_shape(&proposal, (uint32_t[]){WARP, 1, 1});
    for (uint32_t size = WARP / 2; size >= 8 && threads < 1.5 * size * target->launch.sm_count;
         size /= 2)
        add_shape(&proposal, (uint32_t[]){size, 1, 1});
    return NULL;
}

static struct wg_error *apply(struct wg_candidate *candidate)
{
    /* A swap has already taken the new block into account. */
    return candidate->recipe.cures & WG_TRIAL_BIT(WG_TRIAL_SWAP_AXES) ? NULL
                                                                      : wg_reshape(candidate);
}

const struct wg_rewrite wg_rewrite_block_shape = {WG_TRIAL_BLOCK_SHAPE, propose, apply};
