#include "isa/ptx/ssa.h"

#include <string.h>

#include "isa/ptx/opcodes.h"

enum { MAX_CELLS = 1 << 24 };

/* Most registers are written once, before all their uses. Only the others are tracked, in tables
 * of a row for each block and a column for each such register. */
struct tracking {
    uint32_t *only_value; /* By register. */
    uint32_t *column;     /* By register; WG_PTX_NONE if it is not tracked. */
    uint32_t *tracked;    /* The register of each column. */
    uint32_t width;
    bool *writes, *joins;
    uint32_t *leaving; /* The value at the block's end. */
};

static void number_terms(struct wg_ptx_ssa *ssa, struct wg_arena **arena, uint32_t *only_value)
{
    const struct wg_ptx_code *code = ssa->graph->code;
    WG_ARENA_NEW(arena, ssa->first_term, code->count);
    for (size_t i = 0; i < code->count; i++) {
        ssa->first_term[i] = ssa->term_count;
        ssa->term_count += code->statements[i].term_count;
    }
    WG_ARENA_NEW(arena, ssa->statement_of, ssa->term_count);
    WG_ARENA_NEW(arena, ssa->reaching, ssa->term_count);
    WG_ARENA_NEW(arena, ssa->definitions, code->register_count);
    memset(ssa->reaching, 0xff, ssa->term_count * sizeof *ssa->reaching);
    memset(only_value, 0xff, code->register_count * sizeof *only_value);
    for (uint32_t i = 0; i < code->count; i++) {
        WG_PTX_EACH_TERM (term, &code->statements[i]) {
            ssa->statement_of[wg_ptx_term_number(ssa, i, term)] = i;
            if (term->kind == WG_PTX_REGISTER && term->written) {
                ssa->definitions[term->id]++;
                only_value[term->id] = wg_ptx_term_number(ssa, i, term);
            }
        }
    }
}

static bool precedes(const struct wg_ptx_graph *graph, uint32_t statement, uint32_t other)
{
    uint32_t block = graph->block_of[statement], other_block = graph->block_of[other];
    return block == other_block ? statement < other : wg_ptx_dominates(graph, block, other_block);
}

static void choose_tracked(const struct wg_ptx_ssa *ssa, struct tracking *tracking)
{
    const struct wg_ptx_code *code = ssa->graph->code;
    memset(tracking->column, 0xff, code->register_count * sizeof *tracking->column);
    for (uint32_t i = 0; i < code->count; i++) {
        WG_PTX_EACH_TERM (term, &code->statements[i]) {
            if (term->kind != WG_PTX_REGISTER || tracking->column[term->id] != WG_PTX_NONE ||
                ssa->definitions[term->id] == 0)
                continue;
            uint32_t writer = ssa->statement_of[tracking->only_value[term->id]];
            if (ssa->definitions[term->id] > 1 ||
                (!term->written && !precedes(ssa->graph, writer, i))) {
                tracking->column[term->id] = tracking->width;
                tracking->tracked[tracking->width++] = term->id;
            }
        }
    }
}

static void note_writes(const struct wg_ptx_graph *graph, struct tracking *tracking)
{
    for (uint32_t i = 0; i < graph->code->count; i++) {
        bool *row = &tracking->writes[(size_t)graph->block_of[i] * tracking->width];
        WG_PTX_EACH_TERM (term, &graph->code->statements[i])
            if (term->kind == WG_PTX_REGISTER && term->written &&
                tracking->column[term->id] != WG_PTX_NONE)
                row[tracking->column[term->id]] = true;
    }
}

/* A join needs a phi for whatever is written, or has a phi, between it and its dominator: that is
 * where it lies on the dominance frontier. */
static bool place_phis_at(const struct wg_ptx_graph *graph, struct tracking *tracking, uint32_t b)
{
    const struct wg_ptx_block *block = &graph->blocks[b];
    bool *joins = &tracking->joins[(size_t)b * tracking->width], changed = false;
    for (uint32_t i = 0; block->predecessor_count > 1 && i < block->predecessor_count; i++) {
        for (uint32_t on = block->predecessors[i]; on != block->dominator;
             on = graph->blocks[on].dominator) {
            size_t row = (size_t)on * tracking->width;
            for (uint32_t c = 0; c < tracking->width; c++) {
                bool needed = tracking->writes[row + c] | tracking->joins[row + c];
                changed |= needed & !joins[c];
                joins[c] |= needed;
            }
        }
    }
    return changed;
}

static void place_phis(struct wg_ptx_ssa *ssa, struct wg_arena **arena, struct tracking *tracking)
{
    const struct wg_ptx_graph *graph = ssa->graph;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = 1; rank < graph->reached_count; rank++)
            changed |= place_phis_at(graph, tracking, graph->order[rank]);
    }
    size_t count = 0;
    for (size_t cell = 0; cell < (size_t)graph->block_count * tracking->width; cell++)
        count += tracking->joins[cell];
    WG_ARENA_NEW(arena, ssa->phis, count);
}

static void rename_block(struct wg_ptx_ssa *ssa, struct tracking *tracking, uint32_t b)
{
    const struct wg_ptx_block *block = &ssa->graph->blocks[b];
    size_t width = tracking->width;
    uint32_t *current = &tracking->leaving[b * width];
    for (uint32_t c = 0; c < width; c++) {
        current[c] = b ? tracking->leaving[block->dominator * width + c] : WG_PTX_NONE;
        if (tracking->joins[b * width + c]) {
            current[c] = ssa->term_count + ssa->phi_count;
            ssa->phis[ssa->phi_count++] = (struct wg_ptx_phi){b, tracking->tracked[c], NULL, false};
        }
    }
    for (uint32_t i = block->begin; i < block->end; i++) {
        const struct wg_ptx_statement *statement = &ssa->graph->code->statements[i];
        WG_PTX_EACH_TERM (term, statement) {
            if (term->kind != WG_PTX_REGISTER)
                continue;
            uint32_t *reaching = &ssa->reaching[wg_ptx_term_number(ssa, i, term)];
            if (tracking->column[term->id] != WG_PTX_NONE)
                *reaching = current[tracking->column[term->id]];
            else if (!term->written)
                *reaching = tracking->only_value[term->id];
        }
        WG_PTX_EACH_TERM (term, statement)
            if (term->kind == WG_PTX_REGISTER && term->written &&
                tracking->column[term->id] != WG_PTX_NONE)
                current[tracking->column[term->id]] = wg_ptx_term_number(ssa, i, term);
    }
}

static void connect_phis(struct wg_ptx_ssa *ssa, struct wg_arena **arena,
                         const struct tracking *tracking)
{
    for (struct wg_ptx_phi *phi = ssa->phis; phi < ssa->phis + ssa->phi_count; phi++) {
        const struct wg_ptx_block *block = &ssa->graph->blocks[phi->block];
        WG_ARENA_NEW(arena, phi->inputs, block->predecessor_count);
        for (uint32_t i = 0; i < block->predecessor_count; i++)
            phi->inputs[i] = tracking->leaving[(size_t)block->predecessors[i] * tracking->width +
                                               tracking->column[phi->id]];
    }
}

static bool mark_live(struct wg_ptx_ssa *ssa, uint32_t value)
{
    if (value == WG_PTX_NONE || value < ssa->term_count || ssa->phis[value - ssa->term_count].live)
        return false;
    return ssa->phis[value - ssa->term_count].live = true;
}

static void find_live_phis(struct wg_ptx_ssa *ssa)
{
    const struct wg_ptx_code *code = ssa->graph->code;
    for (uint32_t i = 0; i < code->count; i++) {
        WG_PTX_EACH_TERM (term, &code->statements[i])
            if (!term->written || wg_ptx_keeps_old(&code->statements[i], term))
                mark_live(ssa, wg_ptx_reaching(ssa, i, term));
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t p = ssa->phi_count; p-- > 0;) {
            const struct wg_ptx_phi *phi = &ssa->phis[p];
            for (uint32_t i = 0; phi->live && i < ssa->graph->blocks[phi->block].predecessor_count;
                 i++)
                changed |= mark_live(ssa, phi->inputs[i]);
        }
    }
}

struct wg_error *wg_ptx_ssa_build(const struct wg_ptx_graph *graph, struct wg_arena **arena,
                                  struct wg_ptx_ssa *ssa)
{
    *ssa = (struct wg_ptx_ssa){.graph = graph};
    WG_CLEANUP(wg_arena_clear) struct wg_arena *scratch = NULL;
    struct tracking tracking = {0};
    WG_ARENA_NEW(&scratch, tracking.only_value, graph->code->register_count);
    WG_ARENA_NEW(&scratch, tracking.column, graph->code->register_count);
    WG_ARENA_NEW(&scratch, tracking.tracked, graph->code->register_count);
    number_terms(ssa, arena, tracking.only_value);
    choose_tracked(ssa, &tracking);
    size_t cells = (size_t)graph->block_count * tracking.width;
    if (cells > MAX_CELLS)
        return wg_error_create("the function has too many blocks and variables to follow");
    WG_ARENA_NEW(&scratch, tracking.writes, cells);
    WG_ARENA_NEW(&scratch, tracking.joins, cells);
    WG_ARENA_NEW(&scratch, tracking.leaving, cells);
    note_writes(graph, &tracking);
    place_phis(ssa, arena, &tracking);
    for (uint32_t rank = 0; rank < graph->reached_count; rank++)
        rename_block(ssa, &tracking, graph->order[rank]);
    connect_phis(ssa, arena, &tracking);
    find_live_phis(ssa);
    return NULL;
}
