#include "collector/guest/graph_order.h"

#include <stdlib.h>

#include "base/compare.h"
#include "base/map.h"

struct ranked {
    CUgraphNode node;
    size_t rank, index;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->rank != b->rank ? WG_COMPARE(a->rank, b->rank) : WG_COMPARE(a->index, b->index);
}

/* Nodes are nearly always made after those that they wait for, and then one sweep changes nothing.
 */
static void raise_ranks(struct wg_map *by_node, const CUgraphNode *from, const CUgraphNode *to,
                        size_t edge_count)
{
    bool has_raised = true;
    for (size_t sweep = 0; has_raised && sweep <= edge_count; sweep++) {
        has_raised = false;
        for (size_t i = 0; i < edge_count; i++) {
            const struct ranked *earlier = wg_map_find(by_node, (uintptr_t)from[i]);
            struct ranked *later = wg_map_find(by_node, (uintptr_t)to[i]);
            if (earlier && later && later->rank <= earlier->rank) {
                later->rank = earlier->rank + 1;
                has_raised = true;
            }
        }
    }
}

/* Drivers without the second version know only one kind of edge. */
static CUresult get_edges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, uint64_t *kinds,
                          size_t *count)
{
    return wg_driver.cuGraphGetEdges_v2
               ? wg_driver.cuGraphGetEdges_v2(graph, from, to, kinds, count)
               : wg_driver.cuGraphGetEdges_v1(graph, from, to, count);
}

static bool follow_edges(CUgraph graph, struct wg_map *by_node)
{
    size_t count = 0;
    if (get_edges(graph, NULL, NULL, NULL, &count))
        return false;
    CUgraphNode *ends = calloc(2 * count + 1, sizeof(CUgraphNode));
    uint64_t *kinds = calloc(count + 1, sizeof *kinds); /* CUgraphEdgeData, which is not read. */
    CUgraphNode *to = ends ? ends + count : NULL;
    bool is_known = ends && kinds && (count == 0 || !get_edges(graph, ends, to, kinds, &count));
    if (is_known)
        raise_ranks(by_node, ends, to, count);
    free(ends);
    free(kinds);
    return is_known;
}

static bool sort_nodes(CUgraph graph, CUgraphNode *nodes, size_t count)
{
    struct ranked *ranking = calloc(count, sizeof *ranking);
    struct wg_map *by_node = NULL;
    bool is_known = ranking != NULL;
    for (size_t i = 0; is_known && i < count; i++) {
        ranking[i] = (struct ranked){nodes[i], i, i};
        is_known = wg_map_add(&by_node, (uintptr_t)nodes[i], &ranking[i]);
    }
    is_known = is_known && follow_edges(graph, by_node);
    wg_map_clear(&by_node, NULL);
    if (is_known)
        qsort(ranking, count, sizeof *ranking, compare_ranked);
    for (size_t i = 0; is_known && i < count; i++)
        nodes[i] = ranking[i].node;
    free(ranking);
    return is_known;
}

CUgraphNode *wg_graph_ordered_nodes(CUgraph graph, size_t *count)
{
    *count = 0;
    if (wg_driver.cuGraphGetNodes(graph, NULL, count))
        return NULL;
    CUgraphNode *nodes = calloc(*count + 1, sizeof(CUgraphNode));
    if (nodes && *count > 0 &&
        (wg_driver.cuGraphGetNodes(graph, nodes, count) || !sort_nodes(graph, nodes, *count))) {
        free(nodes);
        nodes = NULL;
    }
    return nodes;
}
