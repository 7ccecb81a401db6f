#include "collector/guest/graph_nodes.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "collector/guest/graph_order.h"
#include "collector/guest/memory_calls.h"

enum { MAX_NESTING = 16 };

static const char unread[] = "a node of its graph could not be read";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_graph *graphs;
static _Thread_local struct wg_graph *examined;

static void destroy(struct wg_graph *graph)
{
    for (size_t i = 0; graph && i < graph->node_count; i++)
        free(graph->nodes[i]);
    if (graph)
        free(graph->nodes);
    free(graph);
}

static struct wg_node *copy_node(const struct wg_node *node)
{
    size_t size = offsetof(struct wg_node, call.arguments) +
                  (node->call.shape ? node->call.binding.code->argument_bytes : 0);
    struct wg_node *copy = malloc(size);
    return copy ? memcpy(copy, node, size) : NULL;
}

static bool read_kernel(CUcontext context, struct wg_node *node)
{
    CUDA_KERNEL_NODE_PARAMS kernel;
    CUkernelNodeAttrValue value = {0};
    if (wg_driver.cuGraphKernelNodeGetParams(node->handle, &kernel))
        return false;
    wg_call_from_node(context, &kernel, &node->call);
    if (!wg_driver.cuGraphKernelNodeGetAttribute(node->handle, CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                                 &value))
        node->call.is_cooperative = value.cooperative;
    if (!wg_driver.cuGraphKernelNodeGetAttribute(node->handle,
                                                 CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &value))
        memcpy(node->call.cluster, &value.clusterDim, sizeof node->call.cluster);
    return node->call.shape != NULL;
}

static bool read_transfer(CUgraphNodeType type, struct wg_node *node)
{
    CUDA_MEMCPY3D copy;
    CUDA_MEMSET_NODE_PARAMS set;
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY)
        return !wg_driver.cuGraphMemcpyNodeGetParams(node->handle, &copy) &&
               wg_transfer_from_copy(&copy, &node->transfer);
    if (wg_driver.cuGraphMemsetNodeGetParams(node->handle, &set))
        return false;
    node->transfer = (struct wg_transfer){set.dst,
                                          set.pitch,
                                          .width_bytes = set.width * set.elementSize,
                                          .height = set.height,
                                          .value = set.value,
                                          .element_bytes = set.elementSize};
    return true;
}

/* `graph` has room for it. */
static void add_node(struct wg_graph *graph, CUcontext context, CUgraphNode handle,
                     CUgraphNodeType type)
{
    struct wg_node node = {.handle = handle};
    bool is_read = type == CU_GRAPH_NODE_TYPE_KERNEL ? read_kernel(context, &node)
                                                     : read_transfer(type, &node);
    if (is_read && (graph->nodes[graph->node_count] = copy_node(&node)))
        graph->node_count++;
    else
        graph->obstacle = unread;
}

static bool make_room(struct wg_graph *graph, size_t more)
{
    struct wg_node **nodes = reallocarray(graph->nodes, graph->node_count + more, sizeof(void *));
    graph->nodes = nodes ? nodes : graph->nodes;
    return nodes != NULL;
}

static void add_nodes(struct wg_graph *graph, CUcontext context, CUgraph handle, int depth)
{
    size_t count;
    CUgraphNode *nodes = depth <= MAX_NESTING ? wg_graph_ordered_nodes(handle, &count) : NULL;
    bool has_room = nodes && make_room(graph, count + 1);
    for (size_t i = 0; has_room && i < count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_HOST;
        CUgraph child;
        wg_driver.cuGraphNodeGetType(nodes[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY ||
            type == CU_GRAPH_NODE_TYPE_MEMSET) {
            add_node(graph, context, nodes[i], type);
        } else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                   wg_driver.cuGraphChildGraphNodeGetGraph(nodes[i], &child) == CUDA_SUCCESS) {
            add_nodes(graph, context, child, depth + 1);
            has_room = make_room(graph, count - i);
        } else if (type != CU_GRAPH_NODE_TYPE_EMPTY && type != CU_GRAPH_NODE_TYPE_EVENT_RECORD &&
                   type != CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
            graph->obstacle = "its graph also calls the host, allocates, or has a conditional node";
        }
    }
    if (!has_room)
        graph->obstacle = unread;
    free(nodes);
}

static struct wg_node *first_with(struct wg_map **firsts, uint64_t key, struct wg_node *node)
{
    struct wg_node *first = wg_map_find(*firsts, key);
    if (!first)
        wg_map_add(firsts, key, node);
    return first ? first : node;
}

/* A program may load one cubin twice, as XLA does, so siblings need not share their module. */
static void number_siblings(struct wg_graph *graph)
{
    struct wg_map *firsts = NULL;
    for (size_t i = 0; i < graph->node_count; i++) {
        struct wg_node *node = graph->nodes[i];
        if (!node->call.shape)
            continue;
        uint64_t shape = node->call.shape->record.key;
        uintptr_t module = (uintptr_t)node->call.binding.module;
        struct wg_node *first = first_with(&firsts, shape, node);
        node->siblings = node->turns = 0;
        node->first_sibling = first;
        node->occurrence = first->siblings++;
        node->turn = first_with(&firsts, wg_hash(shape, &module, sizeof module), node)->turns++;
    }
    wg_map_clear(&firsts, NULL);
    graph->is_numbered = true;
}

const struct wg_graph *wg_graph_examine(CUcontext context, CUgraph handle)
{
    examined = calloc(1, sizeof *examined);
    if (examined)
        add_nodes(examined, context, handle, 0);
    return examined;
}

static struct wg_graph *take(CUgraphExec exec)
{
    pthread_mutex_lock(&lock);
    struct wg_graph **link = &graphs;
    while (*link && (*link)->exec != exec)
        link = &(*link)->next;
    struct wg_graph *graph = *link;
    if (graph)
        *link = graph->next;
    pthread_mutex_unlock(&lock);
    return graph;
}

struct wg_graph *wg_graph_borrow(CUgraphExec exec)
{
    struct wg_graph *graph = take(exec);
    if (graph && !graph->is_numbered)
        number_siblings(graph);
    return graph;
}

void wg_graph_give_back(struct wg_graph *graph)
{
    if (!graph)
        return;
    pthread_mutex_lock(&lock);
    graph->next = graphs;
    graphs = graph;
    pthread_mutex_unlock(&lock);
}

void wg_graph_forget(CUgraphExec exec)
{
    destroy(take(exec));
}

void wg_graph_adopt(CUgraphExec exec)
{
    if (exec)
        wg_graph_forget(exec);
    if (exec && examined) {
        examined->exec = exec;
        wg_graph_give_back(examined);
    } else {
        destroy(examined);
    }
    examined = NULL;
}

/* False if an update has brought in the nodes of another graph, which have other handles. */
static bool replace_node(struct wg_graph *graph, struct wg_node *edited)
{
    size_t i = 0;
    while (i < graph->node_count && graph->nodes[i]->handle != edited->handle)
        i++;
    if (i == graph->node_count)
        return false;
    edited->call.is_cooperative = graph->nodes[i]->call.is_cooperative;
    memcpy(edited->call.cluster, graph->nodes[i]->call.cluster, sizeof edited->call.cluster);
    struct wg_node *copy = copy_node(edited);
    if (!copy)
        return false;
    free(graph->nodes[i]);
    graph->nodes[i] = copy;
    graph->is_numbered = false;
    return true;
}

struct wg_module *wg_graph_edit(CUcontext context, CUgraphExec exec, CUgraphNode handle,
                                const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    struct wg_node edited = {.handle = handle};
    if (kernel)
        wg_call_from_node(context, kernel, &edited.call);
    struct wg_graph *graph = take(exec);
    if (graph && !(edited.call.shape && replace_node(graph, &edited)))
        graph->obstacle = "its graph was changed in a way that is not followed";
    wg_graph_give_back(graph);
    return edited.call.shape ? edited.call.binding.module : NULL;
}
