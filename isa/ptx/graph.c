#include "isa/ptx/graph.h"

#include "isa/ptx/opcodes.h"

enum { MAX_BLOCKS = 20000 };

static void cut_blocks(struct wg_ptx_graph *graph, struct wg_arena **arena)
{
    const struct wg_ptx_code *code = graph->code;
    WG_ARENA_NEW(arena, graph->blocks, graph->block_count);
    WG_ARENA_NEW(arena, graph->block_of, code->count);
    WG_ARENA_NEW(arena, graph->labelled, code->label_count);
    uint32_t block = WG_PTX_NONE;
    for (uint32_t i = 0; i < code->count; i++) {
        if (code->statements[i].kind == WG_PTX_LABEL) {
            graph->blocks[++block] = (struct wg_ptx_block){
                .begin = i, .rank = WG_PTX_NONE, .dominator = WG_PTX_NONE, .loop = WG_PTX_NONE};
            graph->labelled[code->statements[i].label] = block;
        }
        graph->block_of[i] = block;
        graph->blocks[block].end = i + 1;
    }
}

bool wg_ptx_falls_through(const struct wg_ptx_graph *graph, uint32_t block)
{
    const struct wg_ptx_statement *last = wg_ptx_block_last(graph, block);
    return block + 1 < graph->block_count && (!(last->effects & (WG_PTX_BRANCHES | WG_PTX_ENDS)) ||
                                              wg_ptx_operand(last, WG_PTX_GUARD));
}

/* The statement that lists where a block may branch to: the branch, or the table that it names. */
static const struct wg_ptx_statement *targets_of(const struct wg_ptx_graph *graph, uint32_t block)
{
    const struct wg_ptx_statement *last = wg_ptx_block_last(graph, block);
    const struct wg_ptx_term *table = wg_ptx_is(last, "brx") ? wg_ptx_operand(last, 1) : NULL;
    if (table && table->kind == WG_PTX_TARGET) {
        const struct wg_ptx_block *holder = &graph->blocks[graph->labelled[table->id]];
        return holder->begin + 1 < holder->end ? &graph->code->statements[holder->begin + 1] : NULL;
    }
    return last->effects & WG_PTX_BRANCHES ? last : NULL;
}

static void link_blocks(struct wg_ptx_graph *graph, struct wg_arena **arena)
{
    for (uint32_t b = 0; b < graph->block_count; b++) {
        struct wg_ptx_block *block = &graph->blocks[b];
        const struct wg_ptx_statement *targets = targets_of(graph, b);
        WG_ARENA_NEW(arena, block->successors, 1 + (targets ? targets->term_count : 0));
        for (uint32_t i = 0; targets && i < targets->term_count; i++)
            if (targets->terms[i].kind == WG_PTX_TARGET)
                block->successors[block->successor_count++] = graph->labelled[targets->terms[i].id];
        if (wg_ptx_falls_through(graph, b))
            block->successors[block->successor_count++] = b + 1;
    }
}

/* Ranks the blocks, and lists the predecessors that are reached. */
static void order_blocks(struct wg_ptx_graph *graph, struct wg_arena **arena)
{
    WG_AUTO_FREE uint32_t *stack = wg_allocate(graph->block_count, sizeof *stack);
    WG_AUTO_FREE uint32_t *followed = wg_allocate(graph->block_count, sizeof *followed);
    WG_AUTO_FREE uint32_t *entries = wg_allocate(graph->block_count, sizeof *entries);
    uint32_t *order = wg_arena_allocate(arena, graph->block_count, sizeof *order);
    uint32_t first = graph->block_count;
    for (uint32_t depth = 1; depth;) {
        uint32_t b = stack[depth - 1];
        if (followed[b] == graph->blocks[b].successor_count) {
            order[--first] = stack[--depth];
            continue;
        }
        uint32_t next = graph->blocks[b].successors[followed[b]++];
        if (entries[next]++ == 0 && next != 0)
            stack[depth++] = next;
    }
    graph->order = order + first;
    graph->reached_count = graph->block_count - first;
    for (uint32_t b = 0; b < graph->block_count; b++)
        WG_ARENA_NEW(arena, graph->blocks[b].predecessors, entries[b]);
    for (uint32_t rank = 0; rank < graph->reached_count; rank++) {
        struct wg_ptx_block *block = &graph->blocks[graph->order[rank]];
        block->rank = rank;
        for (uint32_t i = 0; i < block->successor_count; i++) {
            struct wg_ptx_block *next = &graph->blocks[block->successors[i]];
            next->predecessors[next->predecessor_count++] = graph->order[rank];
        }
    }
}

static uint32_t common_dominator(const struct wg_ptx_block *blocks, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (blocks[a].rank > blocks[b].rank)
            a = blocks[a].dominator;
        else
            b = blocks[b].dominator;
    }
    return a;
}

/* Cooper, Harvey and Kennedy's iteration. */
static void find_dominators(struct wg_ptx_graph *graph)
{
    struct wg_ptx_block *blocks = graph->blocks;
    blocks[0].dominator = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = 1; rank < graph->reached_count; rank++) {
            struct wg_ptx_block *block = &blocks[graph->order[rank]];
            uint32_t common = WG_PTX_NONE;
            for (uint32_t i = 0; i < block->predecessor_count; i++) {
                uint32_t from = block->predecessors[i];
                if (blocks[from].dominator != WG_PTX_NONE)
                    common = common == WG_PTX_NONE ? from : common_dominator(blocks, common, from);
            }
            changed |= block->dominator != common;
            block->dominator = common;
        }
    }
}

bool wg_ptx_dominates(const struct wg_ptx_graph *graph, uint32_t block, uint32_t other)
{
    if (graph->blocks[other].rank == WG_PTX_NONE)
        return false;
    while (graph->blocks[other].rank > graph->blocks[block].rank)
        other = graph->blocks[other].dominator;
    return other == block;
}

bool wg_ptx_in_loop(const struct wg_ptx_graph *graph, uint32_t loop, uint32_t block)
{
    uint32_t around = graph->blocks[block].loop;
    while (around < loop)
        around = graph->loops[around].parent;
    return around == loop;
}

bool wg_ptx_leaves_loop(const struct wg_ptx_graph *graph, uint32_t loop, uint32_t block)
{
    for (uint32_t i = 0; i < graph->blocks[block].successor_count; i++)
        if (!wg_ptx_in_loop(graph, loop, graph->blocks[block].successors[i]))
            return wg_ptx_in_loop(graph, loop, block);
    return false;
}

/* Walks back from a latch to the header of the newest loop, and claims the blocks on the way. */
static void claim_blocks(struct wg_ptx_graph *graph, uint32_t latch)
{
    uint32_t loop = graph->loop_count - 1;
    WG_AUTO_FREE uint32_t *pending = NULL;
    size_t total = 0;
    *WG_APPEND(pending, total) = latch;
    for (size_t next = 0; next < total; next++) {
        struct wg_ptx_block *block = &graph->blocks[pending[next]];
        uint32_t inner = block->loop;
        while (inner != WG_PTX_NONE && graph->loops[inner].parent != WG_PTX_NONE)
            inner = graph->loops[inner].parent;
        if (inner == loop)
            continue;
        if (inner == WG_PTX_NONE) {
            block->loop = loop;
        } else {
            graph->loops[inner].parent = loop;
            graph->loops[loop].innermost = false;
            block = &graph->blocks[graph->loops[inner].header];
        }
        for (uint32_t i = 0; i < block->predecessor_count; i++)
            *WG_APPEND(pending, total) = block->predecessors[i];
    }
}

static void find_loops(struct wg_ptx_graph *graph, struct wg_arena **arena)
{
    WG_ARENA_NEW(arena, graph->loops, graph->reached_count);
    for (uint32_t rank = graph->reached_count; rank-- > 0;) {
        uint32_t header = graph->order[rank];
        struct wg_ptx_block *block = &graph->blocks[header];
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            uint32_t latch = block->predecessors[i];
            if (graph->blocks[latch].rank < rank)
                continue;
            if (!wg_ptx_dominates(graph, header, latch)) {
                graph->irreducible = true;
                continue;
            }
            if (block->loop == WG_PTX_NONE) {
                block->loop = graph->loop_count++;
                graph->loops[block->loop] = (struct wg_ptx_loop){header, WG_PTX_NONE, true};
            }
            claim_blocks(graph, latch);
        }
    }
}

struct wg_error *wg_ptx_graph_build(const struct wg_ptx_code *code, struct wg_arena **arena,
                                    struct wg_ptx_graph *graph)
{
    *graph = (struct wg_ptx_graph){.code = code};
    if (!code->count || code->statements[0].kind != WG_PTX_LABEL)
        return wg_error_create("the code does not start with a label");
    for (size_t i = 0; i < code->count; i++)
        graph->block_count += code->statements[i].kind == WG_PTX_LABEL;
    if (graph->block_count > MAX_BLOCKS)
        return wg_error_create("the function has more than %d basic blocks", MAX_BLOCKS);
    cut_blocks(graph, arena);
    link_blocks(graph, arena);
    order_blocks(graph, arena);
    find_dominators(graph);
    find_loops(graph, arena);
    return NULL;
}
