/* Static single assignment over a function's code, which stays as it is: the value that each use
 * of a register sees. A value is either a written term, or a phi where control flow joins. */
#pragma once

#include "isa/ptx/graph.h"

struct wg_ptx_phi {
    uint32_t block, id; /* `id` is its register. */
    uint32_t *inputs;   /* A value or WG_PTX_NONE, for each of the block's predecessors. */
    bool live;          /* Some statement may read it. */
};

struct wg_ptx_ssa {
    const struct wg_ptx_graph *graph;
    /* The terms of all statements are numbered in order. A written term's number is its value, and
     * phi i is value term_count + i. */
    uint32_t *first_term;   /* By statement. */
    uint32_t *statement_of; /* By term. */
    uint32_t *reaching; /* By term: its register's value before the statement, or WG_PTX_NONE. */
    uint32_t term_count;
    struct wg_ptx_phi *phis; /* By the rank of their blocks. */
    uint32_t phi_count;
    uint32_t *definitions; /* By register: how many statements write it. */
};

/* The result lives in `arena`. */
struct wg_error *wg_ptx_ssa_build(const struct wg_ptx_graph *graph, struct wg_arena **arena,
                                  struct wg_ptx_ssa *ssa);

static inline uint32_t wg_ptx_term_number(const struct wg_ptx_ssa *ssa, uint32_t statement,
                                          const struct wg_ptx_term *term)
{
    return ssa->first_term[statement] +
           (uint32_t)(term - ssa->graph->code->statements[statement].terms);
}

static inline uint32_t wg_ptx_reaching(const struct wg_ptx_ssa *ssa, uint32_t statement,
                                       const struct wg_ptx_term *term)
{
    return ssa->reaching[wg_ptx_term_number(ssa, statement, term)];
}

/* NULL if the value is a term. */
static inline const struct wg_ptx_phi *wg_ptx_phi_of(const struct wg_ptx_ssa *ssa, uint32_t value)
{
    return value >= ssa->term_count ? &ssa->phis[value - ssa->term_count] : NULL;
}

static inline uint32_t wg_ptx_value_block(const struct wg_ptx_ssa *ssa, uint32_t value)
{
    return value >= ssa->term_count ? ssa->phis[value - ssa->term_count].block
                                    : ssa->graph->block_of[ssa->statement_of[value]];
}
