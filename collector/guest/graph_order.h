/* An order in which a graph's nodes may run. */
#pragma once

#include "collector/guest/driver.h"

/* The nodes in the order of their creation, as far as their dependencies allow. The caller frees
 * them. NULL on failure. */
CUgraphNode *wg_graph_ordered_nodes(CUgraph graph, size_t *count);
