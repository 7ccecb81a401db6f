#include "collector/trace/graphs.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "collector/guest/gate.h"
#include "collector/guest/history.h"
#include "collector/guest/targets.h"
#include "collector/trace/patching.h"
#include "collector/trace/tracing.h"

enum { MAX_NESTING = 16, MAX_CAPTURED_MODULES = 1024 };

struct node {
    struct node *next;
    CUgraphNode handle;
    struct wg_binding binding;
    struct wg_shape *shape;
    const struct node *first_sibling; /* Siblings have the same shape. */
    uint32_t occurrence, siblings;    /* The latter is kept by the first sibling. */
    uint32_t turn, turns; /* The same among siblings in one module, as the patch counts. */
    struct wg_work work;  /* Allocated only as far as it is used. */
};

struct graph {
    struct graph *next;
    CUgraphExec exec;
    struct node *nodes;
    bool is_numbered; /* Its nodes know their siblings. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct graph *graphs;
static struct wg_module *captured[MAX_CAPTURED_MODULES];
static size_t captured_count;
static atomic_bool has_patched;
static _Thread_local struct graph *examined;

static void destroy(struct graph *graph)
{
    for (struct node *node = graph ? graph->nodes : NULL, *next; node; node = next) {
        next = node->next;
        free(node);
    }
    free(graph);
}

/* NULL if the kernel cannot be told. */
static struct node *create_node(CUcontext context, CUgraphNode handle,
                                const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    struct wg_call call;
    wg_call_from_node(context, parameters, &call);
    struct node *node =
        call.shape ? calloc(1, offsetof(struct node, work) + wg_work_size(call.binding.code))
                   : NULL;
    if (!node)
        return NULL;
    node->handle = handle;
    node->binding = call.binding;
    node->shape = call.shape;
    wg_work_from_call(&call, &node->work);
    return node;
}

/* Appends the kernel nodes at *end, and returns the new end. */
static struct node **add_nodes(struct node **end, CUcontext context, CUgraph handle, int depth)
{
    size_t count = 0;
    if (depth > MAX_NESTING || wg_driver.cuGraphGetNodes(handle, NULL, &count) || count == 0)
        return end;
    CUgraphNode *nodes = calloc(count, sizeof(CUgraphNode));
    if (!nodes || wg_driver.cuGraphGetNodes(handle, nodes, &count))
        count = 0;
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CUDA_KERNEL_NODE_PARAMS kernel;
        CUgraph child;
        wg_driver.cuGraphNodeGetType(nodes[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL &&
            wg_driver.cuGraphKernelNodeGetParams(nodes[i], &kernel) == CUDA_SUCCESS &&
            (*end = create_node(context, nodes[i], &kernel)))
            end = &(*end)->next;
        else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                 wg_driver.cuGraphChildGraphNodeGetGraph(nodes[i], &child) == CUDA_SUCCESS)
            end = add_nodes(end, context, child, depth + 1);
    }
    free(nodes);
    return end;
}

static struct node *first_with(struct wg_map **firsts, uint64_t key, struct node *node)
{
    struct node *first = wg_map_find(*firsts, key);
    if (!first)
        wg_map_add(firsts, key, node);
    return first ? first : node;
}

/* A program may load one cubin twice, as XLA does, so siblings need not share their module. */
static void number_siblings(struct graph *graph)
{
    struct wg_map *firsts = NULL;
    for (struct node *node = graph->nodes; node; node = node->next) {
        uint64_t shape = node->shape->record.key;
        uintptr_t module = (uintptr_t)node->binding.module;
        struct node *first = first_with(&firsts, shape, node);
        node->siblings = node->turns = 0;
        node->first_sibling = first;
        node->occurrence = first->siblings++;
        node->turn = first_with(&firsts, wg_hash(shape, &module, sizeof module), node)->turns++;
    }
    wg_map_clear(&firsts, NULL);
    graph->is_numbered = true;
}

static void settle_module(CUcontext context, struct wg_module *module)
{
    if (!module || module->patch_state != WG_UNPATCHED)
        return;
    bool may_patch = wg_targets_need(module) && !wg_gate_close(context, WG_TRACE_PATIENCE_S);
    if (module->patch_state != WG_UNPATCHED)
        return;
    if (may_patch && wg_patch(module, wg_lasting_reach(module)) == SANITIZER_SUCCESS) {
        module->patch_state = WG_PATCHED_FOR_GOOD;
        has_patched = true;
    } else {
        module->patch_state = WG_NEVER_PATCH;
    }
}

void wg_graphs_saw_captured(const struct wg_binding *binding)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < captured_count && captured[i] != binding->module)
        i++;
    if (i == captured_count && i < MAX_CAPTURED_MODULES)
        captured[captured_count++] = binding->module;
    pthread_mutex_unlock(&lock);
}

static struct wg_module *take_captured(void)
{
    struct wg_module *module = NULL;
    pthread_mutex_lock(&lock);
    while (!module && captured_count > 0)
        module = captured[--captured_count];
    pthread_mutex_unlock(&lock);
    return module;
}

void wg_graphs_examine(CUcontext context, CUgraph handle)
{
    struct graph *graph = examined = calloc(1, sizeof *graph);
    if (graph) {
        add_nodes(&graph->nodes, context, handle, 0);
        for (const struct node *node = graph->nodes; node; node = node->next)
            settle_module(context, node->binding.module);
    }
    for (struct wg_module *module; (module = take_captured());)
        settle_module(context, module);
}

/* A graph is out of the list while it is in use, so that no lock is held across the gate. */
static struct graph *take_graph(CUgraphExec exec)
{
    pthread_mutex_lock(&lock);
    struct graph **link = &graphs;
    while (*link && (*link)->exec != exec)
        link = &(*link)->next;
    struct graph *graph = *link;
    if (graph)
        *link = graph->next;
    pthread_mutex_unlock(&lock);
    return graph;
}

static void put_graph(struct graph *graph)
{
    pthread_mutex_lock(&lock);
    graph->next = graphs;
    graphs = graph;
    pthread_mutex_unlock(&lock);
}

void wg_graphs_forget(CUgraphExec exec)
{
    destroy(take_graph(exec));
}

void wg_graphs_adopt(CUgraphExec exec)
{
    if (exec)
        wg_graphs_forget(exec);
    if (exec && examined) {
        examined->exec = exec;
        put_graph(examined);
    } else {
        destroy(examined);
    }
    examined = NULL;
}

static void replace_node(struct graph *graph, struct node *node)
{
    struct node **link = &graph->nodes;
    while (*link && (*link)->handle != node->handle)
        link = &(*link)->next;
    if (!*link) { /* An update has brought in the nodes of another graph. */
        free(node);
        return;
    }
    node->next = (*link)->next;
    free(*link);
    *link = node;
    graph->is_numbered = false;
}

void wg_graphs_edit(CUcontext context, CUgraphExec exec, CUgraphNode handle,
                    const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    struct node *node =
        kernel && !wg_targets_are_finished() ? create_node(context, handle, kernel) : NULL;
    if (!node)
        return;
    settle_module(context, node->binding.module);
    struct graph *graph = take_graph(exec);
    if (graph) {
        replace_node(graph, node);
        put_graph(graph);
    } else {
        free(node);
    }
}

void wg_graphs_launch(CUcontext context, CUgraphExec exec)
{
    struct graph *graph = take_graph(exec);
    if (!graph)
        return;
    if (!graph->is_numbered)
        number_siblings(graph);
    for (const struct node *node = graph->nodes; node; node = node->next) {
        wg_history_add(node->binding.device, &node->work);
        const struct wg_target *target =
            wg_targets_match_node(node->shape, node->shape->node_launches++, node->occurrence,
                                  node->first_sibling->siblings);
        if (target)
            wg_tracing_add(context, target, &node->binding, node->shape, (int32_t)node->turn);
    }
    put_graph(graph);
}

bool wg_graphs_have_patched(void)
{
    return has_patched;
}
