/* The control-flow graph of a function, with its dominators and natural loops. */
#pragma once

#include "isa/ptx/code.h"

#define WG_PTX_NONE UINT32_MAX

struct wg_ptx_block {
    uint32_t begin, end; /* Statements; the first is its label. */
    uint32_t *successors, *predecessors;
    uint32_t successor_count, predecessor_count;
    uint32_t rank;      /* In reverse postorder; WG_PTX_NONE if it is never reached. */
    uint32_t dominator; /* The immediate one; the first block's is itself. */
    uint32_t loop;      /* The innermost that holds it, or WG_PTX_NONE. */
};

struct wg_ptx_loop {
    uint32_t header;
    uint32_t parent; /* Or WG_PTX_NONE. */
    bool innermost;
};

struct wg_ptx_graph {
    const struct wg_ptx_code *code;
    struct wg_ptx_block *blocks; /* In the order of the code. */
    uint32_t block_count;
    uint32_t *order; /* The blocks that are reached, by rank. */
    uint32_t reached_count;
    uint32_t *block_of;        /* By statement. */
    uint32_t *labelled;        /* The block of each label. */
    struct wg_ptx_loop *loops; /* Inner ones before those around them. */
    uint32_t loop_count;
    bool irreducible; /* It has a cycle that is no natural loop. */
};

/* The graph lives in `arena`. */
struct wg_error *wg_ptx_graph_build(const struct wg_ptx_code *code, struct wg_arena **arena,
                                    struct wg_ptx_graph *graph);

bool wg_ptx_dominates(const struct wg_ptx_graph *graph, uint32_t block, uint32_t other);
bool wg_ptx_in_loop(const struct wg_ptx_graph *graph, uint32_t loop, uint32_t block);

/* Whether the block is in the loop, and has a successor that is not. */
bool wg_ptx_leaves_loop(const struct wg_ptx_graph *graph, uint32_t loop, uint32_t block);

/* Whether control can run off the block's end, into the next. */
bool wg_ptx_falls_through(const struct wg_ptx_graph *graph, uint32_t block);

static inline uint32_t wg_ptx_block_label(const struct wg_ptx_graph *graph, uint32_t block)
{
    return graph->code->statements[graph->blocks[block].begin].label;
}

static inline const struct wg_ptx_statement *wg_ptx_block_last(const struct wg_ptx_graph *graph,
                                                               uint32_t block)
{
    return &graph->code->statements[graph->blocks[block].end - 1];
}
