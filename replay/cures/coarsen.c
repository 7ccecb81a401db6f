/* coarsen: each thread does the work of the same thread in several consecutive blocks. Their
 * statements are interleaved one by one, as the lanes of a warp run, so all their loads are in
 * flight together, and what they have in common is done once. Where they disagree at a branch, as
 * at a bounds check, the thread starts again and does them one after another. */
#include "replay/cures/cure.h"
#include "replay/cures/indices.h"

enum { MAX_FACTOR = 4, MAX_STATEMENTS = 4000 };

struct coarsening {
    const struct wg_ptx_graph *graph;
    struct wg_ptx_code *out;
    uint32_t factor, axis, blocks;
    bool last_is_partial;            /* The factor does not divide the blocks. */
    bool *varies;                    /* By register: it differs between the copies. */
    uint32_t *registers[MAX_FACTOR]; /* Each copy's names for them. */
    uint32_t indices[MAX_FACTOR][WG_PTX_INDICES][3];
    uint32_t *labels;
    uint32_t one_by_one; /* The label of the slow way. */
};

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    WG_TRY(wg_target_needs_code(target));
    WG_TRY(wg_target_needs_lone_threads(target));
    if (target->summary.uses_local ||
        target->summary.effects & (WG_PTX_CALLS | WG_PTX_PINNED | WG_PTX_ORDERS))
        return wg_error_create("it has local arrays, calls, fences or volatile accesses");
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint32_t factor = 2; factor <= MAX_FACTOR; factor *= 2) {
            struct wg_recipe *recipe = wg_recipes_extend(recipes, base, WG_TRIAL_COARSEN);
            recipe->coarsen_factor = factor;
            recipe->coarsen_axis = axis;
        }
    }
    return NULL;
}

static bool is_copied(const struct coarsening *coarsening, const struct wg_ptx_statement *statement)
{
    WG_PTX_EACH_TERM (term, statement) {
        enum wg_ptx_index index;
        unsigned axis;
        if (term->kind == WG_PTX_REGISTER ? coarsening->varies[term->id]
                                          : wg_ptx_decode_index(term, &index, &axis) &&
                                                index == WG_PTX_CTAID && axis == coarsening->axis)
            return true;
    }
    return statement->effects & WG_PTX_READS && statement->effects & WG_PTX_WRITES;
}

static void find_varying(struct coarsening *coarsening)
{
    const struct wg_ptx_code *code = coarsening->graph->code;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t at = 0; at < code->count; at++) {
            if (!is_copied(coarsening, &code->statements[at]))
                continue;
            WG_PTX_EACH_TERM (term, &code->statements[at]) {
                if (term->written && term->kind == WG_PTX_REGISTER) {
                    changed |= !coarsening->varies[term->id];
                    coarsening->varies[term->id] = true;
                }
            }
        }
    }
}

static bool may_disagree(const struct coarsening *coarsening,
                         const struct wg_ptx_statement *statement)
{
    return statement->effects & (WG_PTX_BRANCHES | WG_PTX_ENDS) && is_copied(coarsening, statement);
}

/* Starting again is right only as long as nothing has been stored. */
static struct wg_error *check_branches(const struct coarsening *coarsening)
{
    const struct wg_ptx_graph *graph = coarsening->graph;
    WG_AUTO_FREE bool *stored = wg_allocate(graph->block_count, sizeof *stored);
    for (size_t at = 0; at < graph->code->count; at++)
        stored[graph->block_of[at]] |= (graph->code->statements[at].effects & WG_PTX_WRITES) != 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = 0; b < graph->block_count; b++) {
            for (uint32_t i = 0; stored[b] && i < graph->blocks[b].successor_count; i++) {
                changed |= !stored[graph->blocks[b].successors[i]];
                stored[graph->blocks[b].successors[i]] = true;
            }
        }
    }
    for (uint32_t b = 0; b < graph->block_count; b++) {
        const struct wg_ptx_statement *last = wg_ptx_block_last(graph, b);
        if (wg_ptx_is(last, "brx") ||
            (may_disagree(coarsening, last) && (stored[b] || graph->blocks[b].loop != WG_PTX_NONE)))
            return wg_error_create("its threads branch apart in a loop or after a store");
    }
    return NULL;
}

static void emit_indices(struct coarsening *coarsening)
{
    struct wg_ptx_code *out = coarsening->out;
    uint32_t own = wg_ptx_new_bits(out, 32), blocks = wg_ptx_new_bits(out, 32), last = 0;
    wg_ptx_emit(out, "^%u: mov.u32 #%u, %%ctaid.%c; mov.u32 #%u, %u;", wg_ptx_new_label(out), own,
                "xyz"[coarsening->axis], blocks, coarsening -> blocks);
    for (uint32_t copy = 0; copy < coarsening->factor; copy++) {
        last = wg_ptx_new_bits(out, 32);
        wg_ptx_emit(out, "mad.lo.s32 #%u, #%u, %u, %u;", last, own, coarsening->factor, copy);
        coarsening->indices[copy][WG_PTX_CTAID][coarsening->axis] = last;
        coarsening->indices[copy][WG_PTX_NCTAID][coarsening->axis] = blocks;
    }
    if (coarsening->last_is_partial) {
        uint32_t beyond = wg_ptx_new_register(out, ".pred");
        wg_ptx_emit(out, "setp.ge.u32 #%u, #%u, #%u; @#%u bra ^%u;", beyond, last, blocks, beyond,
                    coarsening->one_by_one);
    }
}

static void emit_agreement(struct coarsening *coarsening, uint32_t predicate)
{
    struct wg_ptx_code *out = coarsening->out;
    uint32_t any = wg_ptx_new_register(out, ".pred"), all = wg_ptx_new_register(out, ".pred");
    wg_ptx_emit_copy(out, any, coarsening->registers[0][predicate]);
    wg_ptx_emit_copy(out, all, coarsening->registers[0][predicate]);
    for (uint32_t copy = 1; copy < coarsening->factor; copy++) {
        uint32_t its = coarsening->registers[copy][predicate];
        wg_ptx_emit(out, "or.pred #%u, #%u, #%u; and.pred #%u, #%u, #%u;", any, any, its, all, all,
                    its);
    }
    wg_ptx_emit(out, "xor.pred #%u, #%u, #%u; @#%u bra ^%u;", any, any, all, any,
                coarsening->one_by_one);
}

static void emit_together(struct coarsening *coarsening)
{
    const struct wg_ptx_code *code = coarsening->graph->code;
    for (size_t at = 0; at < code->count; at++) {
        const struct wg_ptx_statement *statement = &code->statements[at];
        const struct wg_ptx_term *guard = wg_ptx_operand(statement, WG_PTX_GUARD);
        uint32_t copies = is_copied(coarsening, statement) ? coarsening->factor : 1;
        if (guard && may_disagree(coarsening, statement)) {
            emit_agreement(coarsening, guard->id);
            copies = 1;
        }
        for (uint32_t copy = 0; copy < copies; copy++)
            wg_append_with_indices(coarsening->out, statement, coarsening->registers[copy],
                                   coarsening->labels, coarsening->indices[copy]);
    }
    wg_ptx_emit(coarsening->out, "ret;");
}

static void emit_one_by_one(struct coarsening *coarsening)
{
    const struct wg_ptx_code *code = coarsening->graph->code;
    struct wg_ptx_code *out = coarsening->out;
    uint32_t(*first)[3] = coarsening->indices[0];
    uint32_t block = wg_ptx_new_bits(out, 32), end = wg_ptx_new_bits(out, 32);
    uint32_t again = wg_ptx_new_label(out), next = wg_ptx_new_label(out);
    wg_ptx_emit(out, "^%u: mov.u32 #%u, #%u; add.s32 #%u, #%u, %u; min.u32 #%u, #%u, %u; ^%u:",
                coarsening->one_by_one, block, first[WG_PTX_CTAID][coarsening->axis], end, block,
                coarsening->factor, end, end, coarsening->blocks, again);
    wg_ptx_emit_no_unroll(out);
    first[WG_PTX_CTAID][coarsening->axis] = block;
    for (size_t at = 0; at < code->count; at++) {
        const struct wg_ptx_statement *statement = &code->statements[at];
        if (wg_ptx_is(statement, "ret") || wg_ptx_is(statement, "exit"))
            wg_ptx_emit(out, "%sbra ^%u;", wg_ptx_guard_text(out, statement), next);
        else
            wg_append_with_indices(out, statement, NULL, NULL, first);
    }
    uint32_t more = wg_ptx_new_register(out, ".pred");
    wg_ptx_emit(out, "^%u: add.s32 #%u, #%u, 1; setp.lt.u32 #%u, #%u, #%u; @#%u bra ^%u; ret;",
                next, block, block, more, block, end, more, again);
}

static void name_copies(struct coarsening *coarsening, struct wg_arena **arena)
{
    const struct wg_ptx_code *code = coarsening->graph->code;
    for (uint32_t copy = 0; copy < coarsening->factor; copy++) {
        WG_ARENA_NEW(arena, coarsening->registers[copy], code->register_count);
        for (uint32_t id = 1; id < code->register_count; id++)
            coarsening->registers[copy][id] = copy == 0 || coarsening->varies[id]
                                                  ? wg_ptx_new_register_like(coarsening->out, id)
                                                  : coarsening->registers[0][id];
    }
    WG_ARENA_NEW(arena, coarsening->labels, code->label_count);
    for (uint32_t label = 1; label < code->label_count; label++)
        coarsening->labels[label] = wg_ptx_new_label(coarsening->out);
    coarsening->one_by_one = wg_ptx_new_label(coarsening->out);
}

static struct wg_error *apply(struct wg_candidate *candidate)
{
    struct wg_ptx_flow *flow;
    WG_TRY(wg_candidate_flow(candidate, &flow));
    struct wg_trial_edit *edit = &candidate->edit;
    struct coarsening coarsening = {.graph = &flow->graph,
                                    .factor = candidate->recipe.coarsen_factor,
                                    .axis = candidate->recipe.coarsen_axis,
                                    .blocks = edit->grid[candidate->recipe.coarsen_axis]};
    if (coarsening.factor < 2 || coarsening.factor > MAX_FACTOR)
        return wg_error_create("a thread can do the work of 2 to %d", MAX_FACTOR);
    double blocks = (double)edit->grid[0] * edit->grid[1] * edit->grid[2];
    if (coarsening.blocks < coarsening.factor ||
        blocks < coarsening.factor * candidate->target->launch.sm_count)
        return wg_error_create("too few blocks would be left to fill the GPU");
    if (flow->code->count * coarsening.factor > MAX_STATEMENTS)
        return wg_error_create("its threads have much work already");
    WG_CLEANUP(wg_arena_clear) struct wg_arena *arena = NULL;
    WG_ARENA_NEW(&arena, coarsening.varies, flow->code->register_count);
    find_varying(&coarsening);
    WG_TRY(check_branches(&coarsening));
    coarsening.last_is_partial = coarsening.blocks % coarsening.factor;
    coarsening.out = wg_candidate_rewrite(candidate);
    name_copies(&coarsening, &arena);
    emit_indices(&coarsening);
    emit_together(&coarsening);
    emit_one_by_one(&coarsening);
    edit->coarsen_factor = coarsening.factor;
    edit->coarsen_axis = coarsening.axis;
    edit->grid[coarsening.axis] = (coarsening.blocks + coarsening.factor - 1) / coarsening.factor;
    return NULL;
}

const struct wg_rewrite wg_rewrite_coarsen = {WG_TRIAL_COARSEN, propose, apply};
