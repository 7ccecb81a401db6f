/* How values change from one pass of a loop to the next. */
#include "isa/ptx/values.h"

static bool changes_in(const struct wg_ptx_ssa *ssa, uint32_t loop, uint32_t atom)
{
    return atom >= WG_PTX_VALUE_ATOM(0) &&
           wg_ptx_in_loop(ssa->graph, loop, wg_ptx_value_block(ssa, atom - WG_PTX_VALUE_ATOM(0)));
}

bool wg_ptx_is_invariant(const struct wg_ptx_values *values, uint32_t loop,
                         const struct wg_polynomial *polynomial)
{
    for (uint32_t i = 0; polynomial && i < polynomial->count; i++)
        for (unsigned j = 0; j < WG_POLYNOMIAL_DEGREE; j++)
            if (changes_in(values->ssa, loop, polynomial->monomials[i].atoms[j]))
                return false;
    return polynomial != NULL;
}

/* An induction variable's value in the next pass, or NULL if the atom is none. */
static const struct wg_polynomial *next_value(const struct wg_ptx_values *values, uint32_t loop,
                                              uint32_t atom)
{
    const struct wg_ptx_graph *graph = values->ssa->graph;
    uint32_t value = atom - WG_PTX_VALUE_ATOM(0), next = WG_PTX_NONE, latches = 0;
    const struct wg_ptx_phi *phi = wg_ptx_phi_of(values->ssa, value);
    if (!phi || phi->block != graph->loops[loop].header)
        return NULL;
    const struct wg_ptx_block *header = &graph->blocks[phi->block];
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        if (wg_ptx_in_loop(graph, loop, header->predecessors[i])) {
            next = phi->inputs[i];
            latches++;
        }
    }
    if (latches != 1 || next == WG_PTX_NONE)
        return NULL;
    const struct wg_polynomial *step =
        wg_polynomial_add(values->arena, values->of[next], -1, values->of[value]);
    return wg_ptx_is_invariant(values, loop, step) ? values->of[next] : NULL;
}

const struct wg_polynomial *wg_ptx_loop_step(const struct wg_ptx_values *values, uint32_t loop,
                                             const struct wg_polynomial *polynomial)
{
    const struct wg_polynomial *next = polynomial;
    uint32_t done[WG_POLYNOMIAL_MONOMIALS * WG_POLYNOMIAL_DEGREE], done_count = 0;
    for (uint32_t i = 0; next && i < polynomial->count * WG_POLYNOMIAL_DEGREE; i++) {
        uint32_t atom =
            polynomial->monomials[i / WG_POLYNOMIAL_DEGREE].atoms[i % WG_POLYNOMIAL_DEGREE];
        bool pending = changes_in(values->ssa, loop, atom);
        for (uint32_t j = 0; pending && j < done_count; j++)
            pending = done[j] != atom;
        if (!pending)
            continue;
        done[done_count++] = atom;
        const struct wg_polynomial *replacement = next_value(values, loop, atom);
        next =
            replacement ? wg_polynomial_substitute(values->arena, next, atom, replacement) : NULL;
    }
    const struct wg_polynomial *step = wg_polynomial_add(values->arena, next, -1, polynomial);
    return wg_ptx_is_invariant(values, loop, step) ? step : NULL;
}

const struct wg_polynomial *wg_ptx_loop_start(const struct wg_ptx_values *values, uint32_t loop,
                                              const struct wg_polynomial *polynomial)
{
    const struct wg_ptx_ssa *ssa = values->ssa;
    uint32_t header = ssa->graph->loops[loop].header, entries = 0, entry = 0;
    const struct wg_ptx_block *block = &ssa->graph->blocks[header];
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        if (!wg_ptx_in_loop(ssa->graph, loop, block->predecessors[i])) {
            entry = i;
            entries++;
        }
    }
    for (uint32_t i = 0; entries == 1 && i < ssa->phi_count; i++) {
        const struct wg_ptx_phi *phi = &ssa->phis[i];
        if (phi->block == header && phi->inputs[entry] != WG_PTX_NONE)
            polynomial = wg_polynomial_substitute(values->arena, polynomial,
                                                  WG_PTX_VALUE_ATOM(ssa->term_count + i),
                                                  values->of[phi->inputs[entry]]);
    }
    return wg_ptx_is_invariant(values, loop, polynomial) ? polynomial : NULL;
}
