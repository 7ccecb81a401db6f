/* Promotion of memory to registers over a loop, under the conditions that LLVM sets for it. */
#include <inttypes.h>

#include "replay/cures/accesses.h"
#include "replay/cures/no_alias.h"

enum { MAX_PASSES = 3, MAX_LOCATIONS = 64 };

struct location {
    uint32_t loop;
    uint32_t model; /* An access whose address register is set before the loop. */
    bool stored;
    uint32_t datum; /* Its register. */
};

struct promotion {
    const struct wg_target *target;
    const struct wg_ptx_flow *flow;
    const struct wg_global_access **accesses;
    struct location locations[MAX_LOCATIONS];
    uint32_t count;
    uint32_t *location_of; /* By statement; from 1. */
    uint32_t *body_labels; /* By loop: the header's label after the loads; 0 if it is left alone. */
    uint32_t *stub_labels; /* By block. */
};

static bool in_loop(const struct wg_ptx_graph *graph, uint32_t loop, uint32_t at)
{
    return wg_ptx_in_loop(graph, loop, graph->block_of[at]);
}

static bool runs_before_exits(const struct wg_ptx_graph *graph, uint32_t loop, uint32_t at)
{
    for (uint32_t b = 0; b < graph->block_count; b++)
        if (wg_ptx_leaves_loop(graph, loop, b) && !wg_ptx_dominates(graph, graph->block_of[at], b))
            return false;
    return true;
}

static bool is_set_outside(const struct wg_ptx_flow *flow, uint32_t loop, uint32_t at,
                           const struct wg_ptx_term *term)
{
    uint32_t value = wg_ptx_reaching(&flow->ssa, at, term);
    return value != WG_PTX_NONE &&
           !wg_ptx_in_loop(&flow->graph, loop, wg_ptx_value_block(&flow->ssa, value));
}

/* Every access of the loop must be to just this location, or to none of it. A store may move to
 * the exits only if one always ran before them, and a load to the entry likewise. */
static bool can_promote(const struct promotion *promotion, struct location *location)
{
    const struct wg_ptx_flow *flow = promotion->flow;
    const struct wg_global_access *model = promotion->accesses[location->model];
    bool always_accessed = false, always_stored = false, read_elsewhere = false;
    for (uint32_t at = 0; at < flow->code->count; at++) {
        const struct wg_global_access *access = promotion->accesses[at];
        if (!access || !in_loop(&flow->graph, location->loop, at) ||
            !wg_accesses_may_overlap(promotion->target, access, model))
            continue;
        if (!wg_accesses_coincide(access, model) ||
            !wg_scalar_datum(flow->code, &flow->code->statements[at], access)) {
            if (access->decoded.writes)
                return false;
            read_elsewhere = true;
            continue;
        }
        bool always = runs_before_exits(&flow->graph, location->loop, at);
        always_accessed |= always;
        always_stored |= always && access->decoded.writes;
        location->stored |= access->decoded.writes;
    }
    return location->stored ? always_stored && !read_elsewhere : always_accessed;
}

static bool is_plain_loop(const struct promotion *promotion, uint32_t loop)
{
    const struct wg_ptx_flow *flow = promotion->flow;
    for (uint32_t at = 0; at < flow->code->count; at++) {
        const struct wg_ptx_statement *statement = &flow->code->statements[at];
        if (in_loop(&flow->graph, loop, at) &&
            (wg_is_memory_barrier(statement) || statement->effects & WG_PTX_ENDS ||
             wg_ptx_is(statement, "brx") || promotion->location_of[at]))
            return false;
    }
    return true;
}

static void find_locations(struct promotion *promotion, uint32_t loop, uint64_t pointers)
{
    const struct wg_ptx_flow *flow = promotion->flow;
    for (uint32_t at = 0; at < flow->code->count && promotion->count < MAX_LOCATIONS; at++) {
        const struct wg_global_access *access = promotion->accesses[at];
        struct location location = {.loop = loop, .model = at};
        if (!access || promotion->location_of[at] || !in_loop(&flow->graph, loop, at) ||
            !wg_ptx_is_from_pointers(access->origin) || access->origin.pointers & ~pointers ||
            !wg_scalar_datum(flow->code, &flow->code->statements[at], access) ||
            !is_set_outside(flow, loop, at, access->decoded.address) ||
            !can_promote(promotion, &location))
            continue;
        promotion->locations[promotion->count++] = location;
        for (uint32_t other = 0; other < flow->code->count; other++)
            if (promotion->accesses[other] && in_loop(&flow->graph, loop, other) &&
                wg_accesses_coincide(promotion->accesses[other], access) &&
                wg_scalar_datum(flow->code, &flow->code->statements[other],
                                promotion->accesses[other]))
                promotion->location_of[other] = promotion->count;
    }
}

static void emit_access(const struct promotion *promotion, struct wg_ptx_code *out,
                        const struct location *location, bool stores)
{
    const struct wg_ptx_access *access = &promotion->accesses[location->model]->decoded;
    const char *space = access->space == WG_PTX_GLOBAL ? ".global" : "";
    if (stores)
        wg_ptx_emit(out, "st%s.b%u [#%u+%" PRId64 "], #%u;", space, 8 * access->bytes,
                    access->address->id, access->address->value, location->datum);
    else
        wg_ptx_emit(out, "ld%s.b%u #%u, [#%u+%" PRId64 "];", space, 8 * access->bytes,
                    location->datum, access->address->id, access->address->value);
}

/* The promoted loop that holds a block, or WG_PTX_NONE. No two of one pass are nested. */
static uint32_t promoted_loop(const struct promotion *promotion, uint32_t block)
{
    for (uint32_t i = 0; i < promotion->count; i++)
        if (wg_ptx_in_loop(&promotion->flow->graph, promotion->locations[i].loop, block))
            return promotion->locations[i].loop;
    return WG_PTX_NONE;
}

/* Goes from a block of the loop to another: past the loads if it stays, by the stores if not. */
static void emit_edge(const struct promotion *promotion, struct wg_ptx_code *out, uint32_t loop,
                      uint32_t to)
{
    const struct wg_ptx_graph *graph = &promotion->flow->graph;
    for (uint32_t i = 0; i < promotion->count && !wg_ptx_in_loop(graph, loop, to); i++)
        if (promotion->locations[i].loop == loop && promotion->locations[i].stored)
            emit_access(promotion, out, &promotion->locations[i], true);
    wg_ptx_emit(out, "bra ^%u;",
                to == graph->loops[loop].header ? promotion->body_labels[loop]
                                                : wg_ptx_block_label(graph, to));
}

/* A branch keeps its sense, as the assembler unrolls only loops of the usual shape. One that leaves
 * the loop goes by way of a stub at the end of the code. */
static void emit_branch(const struct promotion *promotion, struct wg_ptx_code *out, uint32_t block)
{
    const struct wg_ptx_graph *graph = &promotion->flow->graph;
    uint32_t loop = promoted_loop(promotion, block), to = graph->blocks[block].successors[0];
    uint32_t label = wg_ptx_block_label(graph, to);
    if (to == graph->loops[loop].header)
        label = promotion->body_labels[loop];
    else if (!wg_ptx_in_loop(graph, loop, to))
        label = promotion->stub_labels[block] = wg_ptx_new_label(out);
    wg_ptx_append_editable(out, wg_ptx_block_last(graph, block))->id = label;
    wg_ptx_emit(out, "^%u:", wg_ptx_new_label(out));
}

static void emit_statement(const struct promotion *promotion, struct wg_ptx_code *out, uint32_t at)
{
    const struct wg_ptx_graph *graph = &promotion->flow->graph;
    const struct wg_ptx_statement *statement = &graph->code->statements[at];
    if (promotion->location_of[at]) {
        uint32_t datum = promotion->locations[promotion->location_of[at] - 1].datum;
        if (promotion->accesses[at]->decoded.writes)
            wg_ptx_emit_move(out, datum, &statement->terms[1]);
        else
            wg_ptx_emit_copy(out, statement->terms[0].id, datum);
    } else if (wg_ptx_is(statement, "bra") &&
               promoted_loop(promotion, graph->block_of[at]) != WG_PTX_NONE) {
        emit_branch(promotion, out, graph->block_of[at]);
    } else {
        wg_ptx_append(out, statement);
    }
}

static void rewrite(struct promotion *promotion, struct wg_ptx_code *out)
{
    const struct wg_ptx_graph *graph = &promotion->flow->graph;
    for (uint32_t i = 0; i < promotion->count; i++) {
        struct location *location = &promotion->locations[i];
        location->datum =
            wg_ptx_new_bits(out, 8 * promotion->accesses[location->model]->decoded.bytes);
        promotion->body_labels[location->loop] = wg_ptx_new_label(out);
    }
    for (uint32_t b = 0; b < graph->block_count; b++) {
        const struct wg_ptx_block *block = &graph->blocks[b];
        wg_ptx_append(out, &graph->code->statements[block->begin]);
        if (block->loop != WG_PTX_NONE && graph->loops[block->loop].header == b &&
            promotion->body_labels[block->loop]) {
            for (uint32_t i = 0; i < promotion->count; i++)
                if (promotion->locations[i].loop == block->loop)
                    emit_access(promotion, out, &promotion->locations[i], false);
            wg_ptx_emit(out, "^%u:", promotion->body_labels[block->loop]);
        }
        for (uint32_t at = block->begin + 1; at < block->end; at++)
            emit_statement(promotion, out, at);
        if (wg_ptx_falls_through(graph, b) && promoted_loop(promotion, b) != WG_PTX_NONE)
            emit_edge(promotion, out, promoted_loop(promotion, b), b + 1);
    }
    for (uint32_t b = 0; b < graph->block_count; b++) {
        if (promotion->stub_labels[b]) {
            wg_ptx_emit(out, "ret; ^%u:", promotion->stub_labels[b]);
            emit_edge(promotion, out, promoted_loop(promotion, b), graph->blocks[b].successors[0]);
        }
    }
}

/* A pass leaves the loops around a promoted one to the next pass. */
struct wg_error *wg_promote_accesses(struct wg_candidate *candidate, uint64_t pointers)
{
    for (unsigned pass = 0; pass < MAX_PASSES; pass++) {
        struct wg_ptx_flow *flow;
        WG_TRY(wg_candidate_flow(candidate, &flow));
        WG_CLEANUP(wg_arena_clear) struct wg_arena *arena = NULL;
        struct promotion promotion = {.target = candidate->target,
                                      .flow = flow,
                                      .accesses = wg_global_accesses(flow, &flow->values)};
        WG_ARENA_NEW(&arena, promotion.location_of, flow->code->count);
        WG_ARENA_NEW(&arena, promotion.body_labels, flow->graph.loop_count);
        WG_ARENA_NEW(&arena, promotion.stub_labels, flow->graph.block_count);
        for (uint32_t loop = 0; loop < flow->graph.loop_count; loop++)
            if (is_plain_loop(&promotion, loop))
                find_locations(&promotion, loop, pointers);
        if (!promotion.count)
            break;
        rewrite(&promotion, wg_candidate_rewrite(candidate));
    }
    return NULL;
}
