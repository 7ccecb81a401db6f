/* Tracing the kernel nodes of graphs. An executable graph crashes if one of its modules is patched
 * or unpatched later, so that is decided when it is instantiated, and for good. */
#pragma once

#include "collector/guest/graph_nodes.h"

/* Call on entering an instantiation or update, and the edit of a node. */
void wg_graphs_examine(CUcontext context, CUgraph graph);
void wg_graphs_edit(CUcontext context, CUgraphExec exec, CUgraphNode node,
                    const CUDA_KERNEL_NODE_PARAMS *kernel);

void wg_graphs_launch(CUcontext context, CUgraphExec exec);

/* Call for a launch that is being captured. It may end up where examining cannot see it. */
void wg_graphs_saw_captured(const struct wg_binding *binding);

bool wg_graphs_have_patched(void);
