/* The nodes of the program's executable graphs, as they were instantiated, updated and edited.
 * Thread-safe. */
#pragma once

#include "collector/guest/calls.h"

/* A kernel, a copy or a memset. */
struct wg_node {
    CUgraphNode handle;
    struct wg_transfer transfer;         /* If `call` has no shape. */
    const struct wg_node *first_sibling; /* Siblings have the same shape. */
    uint32_t occurrence, siblings;       /* The latter is kept by the first sibling. */
    uint32_t turn, turns;                /* The same among the siblings in one module. */
    struct wg_call call;                 /* In a graph, allocated only as far as it is used. */
};

struct wg_graph {
    struct wg_graph *next;
    CUgraphExec exec;
    struct wg_node **nodes; /* In an order in which they may run. */
    size_t node_count;
    const char *obstacle; /* Why running these nodes would not do what the graph does, or NULL. */
    bool is_numbered;     /* Its nodes know their siblings. */
};

/* Call on entering and on leaving an instantiation or update; `exec` is NULL if that failed. The
 * first gives NULL if memory ran out. */
const struct wg_graph *wg_graph_examine(CUcontext context, CUgraph graph);
void wg_graph_adopt(CUgraphExec exec);

/* Call on entering the edit of a node. `kernel` is NULL for any other change. Returns the module of
 * the new kernel, or NULL. */
struct wg_module *wg_graph_edit(CUcontext context, CUgraphExec exec, CUgraphNode node,
                                const CUDA_KERNEL_NODE_PARAMS *kernel);
void wg_graph_forget(CUgraphExec exec);

/* A graph is the caller's alone until it is given back, so no lock is held meanwhile. NULL if it is
 * not known, or another thread has it. */
struct wg_graph *wg_graph_borrow(CUgraphExec exec);
void wg_graph_give_back(struct wg_graph *graph); /* Accepts NULL. */
