#include "replay/cures/early_loads.h"

#include <string.h>

#include "isa/ptx/congruence.h"

enum { MAX_BATCH_STATEMENTS = 1500, MAX_BATCH_WORDS = 160 };

struct analysis {
    const struct wg_target *target;
    const struct wg_ptx_values *values;
    const struct wg_ptx_graph *graph;
    const struct wg_global_access **accesses;
    struct wg_early_loop *early;
    uint32_t latch;
};

/* The loop needs one latch, and one exit that every pass comes to. */
static bool find_shape(struct analysis *analysis)
{
    const struct wg_ptx_graph *graph = analysis->graph;
    struct wg_early_loop *early = analysis->early;
    uint32_t exits = 0, latches = 0;
    WG_ARENA_NEW(analysis->values->arena, early->blocks, graph->reached_count);
    for (uint32_t rank = 0; rank < graph->reached_count; rank++) {
        uint32_t b = graph->order[rank];
        if (graph->blocks[b].loop != early->loop)
            continue;
        early->blocks[early->block_count++] = b;
        if (wg_ptx_leaves_loop(graph, early->loop, b) && exits++ == 0)
            early->exit = b;
        for (uint32_t i = 0; i < graph->blocks[b].successor_count; i++)
            if (graph->blocks[b].successors[i] == graph->loops[early->loop].header &&
                latches++ == 0)
                analysis->latch = b;
    }
    if (exits != 1 || latches != 1 || !wg_ptx_dominates(graph, early->exit, analysis->latch))
        return false;
    early->exits_last = true;
    WG_EACH_IN_LOOP (at, graph, early) {
        const struct wg_ptx_statement *statement = &graph->code->statements[at];
        bool is_pragma = statement->kind == WG_PTX_VERBATIM;
        if (statement->effects & (WG_PTX_ORDERS | WG_PTX_CALLS | WG_PTX_ENDS) ||
            wg_ptx_is(statement, "brx") ||
            (is_pragma && strncmp(statement->text, ".pragma", 7) != 0))
            return false;
        early->is_remainder |= is_pragma && strstr(statement->text, "nounroll");
        if (graph->blocks[graph->block_of[at]].rank > graph->blocks[early->exit].rank)
            early->exits_last &= wg_ptx_is(statement, "bra");
    }
    return true;
}

static bool are_copies(const struct analysis *analysis, uint32_t a, uint32_t b)
{
    const struct wg_ptx_statement *one = &analysis->graph->code->statements[a];
    const struct wg_ptx_statement *other = &analysis->graph->code->statements[b];
    return analysis->accesses[b] && !strcmp(one->text, other->text) &&
           analysis->accesses[a]->origin.pointers == analysis->accesses[b]->origin.pointers &&
           one->line == other->line && one->column == other->column;
}

static bool moves(const struct analysis *analysis, uint32_t at)
{
    return analysis->accesses[at] && !wg_ptx_is_invariant(analysis->values, analysis->early->loop,
                                                          analysis->accesses[at]->address);
}

static uint32_t count_copies(const struct analysis *analysis, uint32_t at)
{
    uint32_t copies = 0;
    WG_EACH_IN_LOOP (other, analysis->graph, analysis->early)
        copies += are_copies(analysis, at, other);
    return copies;
}

static bool outranks(const struct analysis *analysis, const uint32_t *copies, uint32_t a,
                     uint32_t b)
{
    const struct wg_global_access *one = analysis->accesses[a], *other = analysis->accesses[b];
    if (one->origin.pointers != other->origin.pointers)
        return false;
    return one->decoded.writes != other->decoded.writes ? one->decoded.writes
                                                        : copies[a] > copies[b];
}

/* Unrolling repeats every access of the source, so its factor divides the count of each. But the
 * compiler drops a load of what the step before has loaded or stored. So of each array only the
 * most repeated store counts, or else the most repeated load. */
static uint32_t find_unrolling(const struct analysis *analysis)
{
    const struct wg_ptx_graph *graph = analysis->graph;
    WG_AUTO_FREE uint32_t *copies = wg_allocate(graph->code->count, sizeof *copies);
    WG_EACH_IN_LOOP (at, graph, analysis->early)
        copies[at] = moves(analysis, at) ? count_copies(analysis, at) : 0;
    uint64_t factor = 0;
    WG_EACH_IN_LOOP (at, graph, analysis->early) {
        bool counts = copies[at] > 0;
        WG_EACH_IN_LOOP (other, graph, analysis->early)
            counts = counts && !(copies[other] && outranks(analysis, copies, other, at));
        factor = counts ? wg_gcd(factor, copies[at]) : factor;
    }
    return factor ? (uint32_t)(factor & -factor) : 1;
}

/* Whether a store may write what a load reads later in the same batch. */
static bool may_feed(const struct analysis *analysis, uint32_t store_at, uint32_t load_at,
                     bool store_is_first)
{
    const struct wg_global_access *store = analysis->accesses[store_at];
    const struct wg_global_access *load = analysis->accesses[load_at];
    if (!wg_target_may_alias(analysis->target, store->origin, load->origin))
        return false;
    /* Unrolled steps may each have a pointer of their own, so the addresses are compared as they
     * start, and must then advance alike. */
    const struct wg_ptx_values *values = analysis->values;
    uint32_t loop = analysis->early->loop;
    int64_t distance, step, store_step;
    if (!store->decoded.bytes ||
        !wg_polynomial_is_constant(wg_ptx_loop_step(values, loop, load->address), &step) ||
        !wg_polynomial_is_constant(wg_ptx_loop_step(values, loop, store->address), &store_step) ||
        step != store_step)
        return true;
    if (!wg_polynomial_distance(load->address, store->address, &distance) &&
        !wg_polynomial_distance(wg_ptx_loop_start(values, loop, load->address),
                                wg_ptx_loop_start(values, loop, store->address), &distance))
        return true;
    for (uint32_t later = !store_is_first; later < analysis->early->passes; later++) {
        int64_t apart = (int64_t)((uint64_t)distance + later * (uint64_t)step);
        if (apart > -(int64_t)load->decoded.bytes && apart < store->decoded.bytes)
            return true;
    }
    return false;
}

static enum wg_earliness own_earliness(const struct analysis *analysis, uint32_t at)
{
    const struct wg_ptx_graph *graph = analysis->graph;
    const struct wg_global_access *access = analysis->accesses[at];
    if (!wg_ptx_dominates(graph, graph->block_of[at], analysis->latch))
        return WG_LATE;
    if (wg_ptx_is_pure(&graph->code->statements[at]) ||
        (analysis->values->followed[at] && !access)) /* The latter reads a parameter. */
        return WG_ANY_TIME;
    if (!access || !access->decoded.plain || access->decoded.writes || access->origin.on_chip)
        return WG_LATE;
    bool before = true;
    WG_EACH_IN_LOOP (other, graph, analysis->early) {
        before &= other != at;
        if (analysis->accesses[other] && analysis->accesses[other]->decoded.writes &&
            may_feed(analysis, other, at, before))
            return WG_LATE;
    }
    return WG_WITH_LOADS;
}

/* A statement is no earlier than any register that it touches, and a register no earlier than any
 * statement of the loop that writes it. Gives the earliness of the exit's condition. */
static enum wg_earliness settle_earliness(const struct analysis *analysis)
{
    const struct wg_ptx_code *code = analysis->graph->code;
    uint8_t *earliness = analysis->early->earliness;
    WG_AUTO_FREE uint8_t *registers = wg_allocate(code->register_count, 1);
    memset(registers, WG_ANY_TIME, code->register_count);
    for (bool changed = true; changed;) {
        changed = false;
        WG_EACH_IN_LOOP (at, analysis->graph, analysis->early) {
            WG_PTX_EACH_TERM (term, &code->statements[at])
                if (term->kind == WG_PTX_REGISTER && registers[term->id] < earliness[at])
                    earliness[at] = registers[term->id];
            WG_PTX_EACH_TERM (term, &code->statements[at]) {
                if (term->kind == WG_PTX_REGISTER && term->written) {
                    changed |= registers[term->id] != earliness[at];
                    registers[term->id] = earliness[at];
                }
            }
        }
    }
    const struct wg_ptx_term *condition =
        wg_ptx_operand(wg_ptx_block_last(analysis->graph, analysis->early->exit), WG_PTX_GUARD);
    return condition ? registers[condition->id] : WG_LATE;
}

/* Adds the loop's statements that the chosen ones depend on, in this pass or an earlier one. */
static void add_dependencies(const struct analysis *analysis, bool *chosen)
{
    const struct wg_ptx_code *code = analysis->graph->code;
    WG_AUTO_FREE bool *needed = wg_allocate(code->register_count, sizeof *needed);
    for (bool changed = true; changed;) {
        changed = false;
        WG_EACH_IN_LOOP (at, analysis->graph, analysis->early) {
            WG_PTX_EACH_TERM (term, &code->statements[at])
                chosen[at] |= term->kind == WG_PTX_REGISTER && term->written && needed[term->id];
            WG_PTX_EACH_TERM (term, &code->statements[at]) {
                if (chosen[at] && term->kind == WG_PTX_REGISTER && !term->written) {
                    changed |= !needed[term->id];
                    needed[term->id] = true;
                }
            }
        }
    }
}

static void find_what_leads(const struct analysis *analysis)
{
    const struct wg_ptx_graph *graph = analysis->graph;
    struct wg_early_loop *early = analysis->early;
    WG_ARENA_NEW(analysis->values->arena, early->leads_to_load, graph->code->count);
    WG_ARENA_NEW(analysis->values->arena, early->leads_to_exit, graph->code->count);
    WG_EACH_IN_LOOP (at, graph, early)
        early->leads_to_load[at] = analysis->accesses[at] && early->earliness[at] != WG_LATE;
    add_dependencies(analysis, early->leads_to_load);
    uint32_t branch = graph->blocks[early->exit].end - 1;
    early->leads_to_exit[branch] = true;
    add_dependencies(analysis, early->leads_to_exit);
    early->leads_to_exit[branch] = false;
}

bool wg_early_loop_find(const struct wg_target *target, const struct wg_ptx_values *values,
                        const struct wg_global_access **accesses, uint32_t loop, uint32_t steps,
                        struct wg_early_loop *early)
{
    const struct wg_ptx_graph *graph = values->ssa->graph;
    struct analysis analysis = {target, values, graph, accesses, early, 0};
    *early = (struct wg_early_loop){.loop = loop};
    if (!graph->loops[loop].innermost || !find_shape(&analysis))
        return false;
    uint32_t statements = 0, words = 0;
    WG_EACH_IN_LOOP (at, graph, early)
        statements++;
    if (statements > MAX_BATCH_STATEMENTS)
        return false;
    early->unrolled = find_unrolling(&analysis);
    early->passes = steps / early->unrolled;
    if (!early->passes || statements * early->passes > MAX_BATCH_STATEMENTS)
        return false;
    WG_ARENA_NEW(values->arena, early->earliness, graph->code->count);
    WG_EACH_IN_LOOP (at, graph, early)
        early->earliness[at] = own_earliness(&analysis, at);
    if (settle_earliness(&analysis) != WG_ANY_TIME)
        return false;
    find_what_leads(&analysis);
    bool stores = false;
    WG_EACH_IN_LOOP (at, graph, early) {
        stores |= accesses[at] && accesses[at]->decoded.writes;
        if (accesses[at] && early->earliness[at] != WG_LATE) {
            early->first_load = early->load_count++ ? early->first_load : at;
            words += (accesses[at]->decoded.bytes + 3) / 4;
        }
    }
    return early->load_count && words * early->passes <= MAX_BATCH_WORDS &&
           (stores || early->passes > 1);
}
