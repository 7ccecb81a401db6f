/* registers: another limit on a thread's registers. A higher one lets the assembler keep more
 * loads in flight; a lower one lets more warps share an SM. */
#include "replay/cures/cure.h"

enum { SM_REGISTERS = 65536, SM_THREADS = 2048, SM_BLOCKS = 32, MOST = 255, LEAST = 32, UNIT = 8 };

/* Warps are dealt to four schedulers, each with a quarter of the registers. */
static uint32_t limit_for(uint32_t threads, uint32_t blocks)
{
    uint32_t limit = SM_REGISTERS / (((threads + 31) / 32 * blocks + 3) / 4 * 128) / UNIT * UNIT;
    return limit < MOST ? limit : MOST;
}

static uint32_t threads_of(const uint32_t block[3])
{
    return block[0] * block[1] * block[2];
}

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    WG_TRY(wg_target_needs_code(target));
    uint32_t threads = threads_of(base->block[0] ? base->block : target->launch.block);
    uint32_t now = target->launch.registers, most = limit_for(threads, 1);
    for (uint32_t limit = 64; limit / 2 < most; limit *= 2)
        if (limit >= now)
            wg_recipes_extend(recipes, base, WG_TRIAL_REGISTERS)->register_limit =
                limit < most ? limit : most;
    /* The other cures may have raised the need, so with them the least limit is tried as well. */
    unsigned lower = 0;
    for (uint32_t blocks = 1; blocks <= SM_BLOCKS && blocks * threads <= SM_THREADS; blocks++) {
        uint32_t limit = limit_for(threads, blocks);
        bool is_step = limit < now && 8 * limit <= 7 * ((now + UNIT - 1) / UNIT * UNIT);
        if ((is_step && lower++ < 2) || (base->cures && limit == LEAST)) {
            wg_recipes_extend(recipes, base, WG_TRIAL_REGISTERS)->register_limit = limit;
            now = limit;
        }
    }
    return NULL;
}

static struct wg_error *apply(struct wg_candidate *candidate)
{
    WG_TRY(wg_target_needs_code(candidate->target));
    const struct wg_ptx_code *code = candidate->code;
    struct wg_ptx_code *out = wg_candidate_rewrite(candidate);
    for (size_t at = 0; at < code->count; at++)
        wg_ptx_append(out, &code->statements[at]);
    struct wg_trial_edit *edit = &candidate->edit;
    edit->register_limit = candidate->recipe.register_limit;
    if (!out->bounds.max_block[0]) {
        out->bounds.max_registers = edit->register_limit;
        return NULL;
    }
    /* __launch_bounds__ excludes __maxnreg__, so the limit is set through its arguments. */
    uint32_t threads = threads_of(edit->block), blocks = 1;
    while (blocks < SM_BLOCKS && (blocks + 1) * threads <= SM_THREADS &&
           limit_for(threads, blocks + 1) >= edit->register_limit)
        blocks++;
    out->bounds.max_block[0] = edit->bound_threads = threads;
    out->bounds.max_block[1] = out->bounds.max_block[2] = 1;
    out->bounds.min_blocks = edit->bound_blocks = blocks;
    out->bounds.max_registers = 0;
    edit->register_limit = limit_for(threads, blocks);
    return NULL;
}

const struct wg_rewrite wg_rewrite_registers = {WG_TRIAL_REGISTERS, propose, apply};
