#include "replay/cures/indices.h"

#include <string.h>

struct axis_scan {
    const struct wg_ptx_values *values;
    unsigned axis;
    const struct wg_polynomial *global; /* The global index. */
    bool used, apart;
};

/* Written in terms of the global index, a value must have lost the block's index, and may hold
 * the block's size only times the grid's. */
static void check_value(struct axis_scan *scan, const struct wg_polynomial *value)
{
    struct wg_arena **arena = scan->values->arena;
    uint32_t tid = WG_PTX_INDEX_ATOM(WG_PTX_TID, scan->axis);
    uint32_t ctaid = WG_PTX_INDEX_ATOM(WG_PTX_CTAID, scan->axis);
    if (!value)
        return;
    if (wg_polynomial_uses(value, tid)) {
        const struct wg_polynomial *thread = wg_polynomial_atom(arena, tid);
        const struct wg_polynomial *base = wg_polynomial_add(arena, scan->global, -1, thread);
        value =
            wg_polynomial_substitute(arena, value, tid, wg_polynomial_add(arena, thread, -1, base));
    }
    scan->apart |= !value || wg_polynomial_uses(value, ctaid);
    for (uint32_t i = 0; value && i < value->count; i++)
        scan->apart |=
            wg_monomial_power(&value->monomials[i], WG_PTX_INDEX_ATOM(WG_PTX_NTID, scan->axis)) !=
            wg_monomial_power(&value->monomials[i], WG_PTX_INDEX_ATOM(WG_PTX_NCTAID, scan->axis));
}

/* Looks at every value where it leaves polynomial arithmetic. */
static struct axis_scan scan_axis(const struct wg_ptx_values *values, unsigned axis)
{
    const struct wg_ptx_ssa *ssa = values->ssa;
    struct wg_arena **arena = values->arena;
    const struct wg_polynomial *size =
        values->launch ? wg_polynomial_constant(arena, values->launch->block[axis])
                       : wg_polynomial_atom(arena, WG_PTX_INDEX_ATOM(WG_PTX_NTID, axis));
    const struct wg_polynomial *base = wg_polynomial_multiply(
        arena, size, wg_polynomial_atom(arena, WG_PTX_INDEX_ATOM(WG_PTX_CTAID, axis)));
    struct axis_scan scan = {.values = values, .axis = axis};
    scan.global = wg_polynomial_add(arena, base, 1,
                                    wg_polynomial_atom(arena, WG_PTX_INDEX_ATOM(WG_PTX_TID, axis)));
    for (uint32_t at = 0; at < ssa->graph->code->count; at++) {
        const struct wg_ptx_statement *statement = &ssa->graph->code->statements[at];
        WG_PTX_EACH_TERM (term, statement) {
            enum wg_ptx_index index;
            unsigned its_axis;
            scan.used |= wg_ptx_decode_index(term, &index, &its_axis) && its_axis == axis;
            if (!values->followed[at] && (!term->written || wg_ptx_keeps_old(statement, term)))
                check_value(&scan, wg_ptx_term_value(values, at, term));
        }
    }
    for (const struct wg_ptx_phi *phi = ssa->phis; phi < ssa->phis + ssa->phi_count; phi++)
        for (uint32_t i = 0; phi->live && i < ssa->graph->blocks[phi->block].predecessor_count; i++)
            if (phi->inputs[i] != WG_PTX_NONE)
                check_value(&scan, values->of[phi->inputs[i]]);
    return scan;
}

static const struct wg_polynomial *operand_value(const struct wg_ptx_values *values, uint32_t at,
                                                 unsigned operand)
{
    const struct wg_ptx_statement *statement = &values->ssa->graph->code->statements[at];
    return wg_ptx_term_value(values, at, wg_ptx_operand(statement, operand));
}

/* A comparison of the global index with a number in the last block, or just before it. */
static uint64_t find_limit(const struct axis_scan *scan, uint64_t extent)
{
    const struct wg_ptx_values *values = scan->values;
    const struct wg_ptx_code *code = values->ssa->graph->code;
    uint64_t limit = 0;
    for (uint32_t at = 0; at < code->count; at++) {
        const struct wg_ptx_statement *statement = &code->statements[at];
        if (!wg_ptx_is(statement, "setp") || wg_ptx_has(statement, "eq") ||
            wg_ptx_has(statement, "ne"))
            continue;
        for (unsigned side = 1; side <= 2; side++) {
            int64_t shift, bound;
            if (!wg_polynomial_distance(operand_value(values, at, side), scan->global, &shift) ||
                !wg_polynomial_is_constant(operand_value(values, at, 3 - side), &bound))
                continue;
            bool inclusive = wg_ptx_has(statement, side == 1 ? "le" : "ge") ||
                             wg_ptx_has(statement, side == 1 ? "gt" : "lt");
            uint64_t found = (uint64_t)bound - (uint64_t)shift + inclusive;
            if (found <= extent && found + 2 * values->launch->block[scan->axis] > extent &&
                2 * found > extent && found > limit)
                limit = found;
        }
    }
    return limit;
}

/* The n of `t % n`, as a remainder, as a mask, or as t - n * quotient; or 0. */
static int64_t split_at(const struct axis_scan *scan, uint32_t at)
{
    const struct wg_ptx_values *values = scan->values;
    const struct wg_ptx_statement *statement = &values->ssa->graph->code->statements[at];
    int64_t shift, n;
    if (values->followed[at]) {
        const struct wg_polynomial *rest = wg_polynomial_add(
            values->arena, scan->global, -1, values->of[values->ssa->first_term[at]]);
        bool is_multiple = rest && rest->count == 1 && !rest->monomials[0].atoms[1] &&
                           rest->monomials[0].atoms[0] >= WG_PTX_VALUE_ATOM(0);
        return is_multiple ? rest->monomials[0].coefficient : 0;
    }
    if (!(wg_ptx_is(statement, "rem") || wg_ptx_is(statement, "and")) ||
        !wg_polynomial_distance(operand_value(values, at, 1), scan->global, &shift) || shift ||
        !wg_polynomial_is_constant(operand_value(values, at, 2), &n) || n <= 0 || n >= INT32_MAX)
        return 0;
    return wg_ptx_is(statement, "rem") ? n : (n & (n + 1)) == 0 ? n + 1 : 0;
}

static void find_splits(const struct axis_scan *scan, struct wg_indexing *indexing)
{
    uint32_t count = 0;
    for (uint32_t at = 0; at < scan->values->ssa->graph->code->count && count < WG_MAX_SPLITS;
         at++) {
        int64_t n = split_at(scan, at);
        if (n >= 2 && n < INT32_MAX && n != indexing->splits[0] &&
            indexing->axes[0].extent / (uint64_t)n >= 32)
            indexing->splits[count++] = (uint32_t)n;
    }
}

static bool is_grid_stride(const struct wg_ptx_values *values, uint32_t loop)
{
    const struct wg_ptx_ssa *ssa = values->ssa;
    for (uint32_t i = 0; i < ssa->phi_count; i++)
        if (ssa->phis[i].block == ssa->graph->loops[loop].header &&
            wg_polynomial_uses(wg_ptx_loop_step(values, loop, values->of[ssa->term_count + i]),
                               WG_PTX_INDEX_ATOM(WG_PTX_NCTAID, 0)))
            return true;
    return false;
}

/* A store outside such a loop, as of a thread's partial sum, needs a place for every thread. */
static bool strides_by_grid(const struct wg_ptx_values *values)
{
    const struct wg_ptx_graph *graph = values->ssa->graph;
    WG_AUTO_FREE bool *strides = wg_allocate(graph->loop_count + 1, sizeof *strides);
    bool any = false;
    for (uint32_t loop = graph->loop_count; loop-- > 0;) {
        uint32_t parent = graph->loops[loop].parent;
        strides[loop] = (parent != WG_PTX_NONE && strides[parent]) || is_grid_stride(values, loop);
        any |= strides[loop];
    }
    for (uint32_t at = 0; at < graph->code->count; at++) {
        struct wg_ptx_access access;
        uint32_t loop = graph->blocks[graph->block_of[at]].loop;
        if (wg_ptx_decode_access(&graph->code->statements[at], &access) && access.writes &&
            !access.reads && access.space <= WG_PTX_GLOBAL &&
            (loop == WG_PTX_NONE || !strides[loop]))
            return false;
    }
    return any;
}

/* Threads that only repeat each other can be dropped, unless they count something. */
static bool may_drop_repeats(const struct wg_target *target)
{
    return !target->summary.has_atomics && !(target->summary.effects & WG_PTX_CALLS);
}

struct wg_indexing wg_indexing_of(const struct wg_target *target)
{
    struct wg_indexing indexing = {0};
    struct wg_ptx_launch launch = {.arguments = target->launch.arguments};
    memcpy(launch.grid, target->launch.grid, sizeof launch.grid);
    memcpy(launch.block, target->launch.block, sizeof launch.block);
    for (unsigned axis = 0; axis < 3; axis++)
        indexing.axes[axis] = (struct wg_axis_use){
            .use = WG_INDEX_GLOBAL, .extent = (uint64_t)launch.grid[axis] * launch.block[axis]};
    if (!target->code)
        return indexing;
    WG_CLEANUP(wg_arena_clear) struct wg_arena *arena = NULL;
    struct wg_ptx_values values, any_launch = target->flow->values;
    any_launch.arena = &arena;
    launch.is_pointer = target->flow->is_pointer;
    wg_ptx_values_build(&target->flow->ssa, &launch, &arena, &values);
    for (unsigned axis = 0; axis < 3; axis++) {
        struct wg_axis_use *use = &indexing.axes[axis];
        struct axis_scan scan = scan_axis(&values, axis);
        if (!scan.used && may_drop_repeats(target))
            *use = (struct wg_axis_use){.use = WG_INDEX_UNUSED, .extent = 1};
        else if (scan_axis(&any_launch, axis).apart)
            use->use = scan.apart ? WG_INDEX_APART : WG_INDEX_FIXED_BLOCK;
        use->limit = find_limit(&scan, use->extent);
        if (axis == 0 && !scan.apart)
            find_splits(&scan, &indexing);
    }
    indexing.strides = indexing.axes[0].use == WG_INDEX_GLOBAL && strides_by_grid(&any_launch);
    return indexing;
}
