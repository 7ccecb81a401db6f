#include "collector/trace/graphs.h"

#include <pthread.h>

#include "collector/guest/gate.h"
#include "collector/guest/history.h"
#include "collector/guest/targets.h"
#include "collector/trace/patching.h"
#include "collector/trace/tracing.h"

enum { MAX_CAPTURED_MODULES = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_module *captured[MAX_CAPTURED_MODULES];
static size_t captured_count;
static atomic_bool has_patched;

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
    const struct wg_graph *graph = wg_graph_examine(context, handle);
    for (size_t i = 0; graph && i < graph->node_count; i++)
        settle_module(context, graph->nodes[i]->call.binding.module);
    for (struct wg_module *module; (module = take_captured());)
        settle_module(context, module);
}

void wg_graphs_edit(CUcontext context, CUgraphExec exec, CUgraphNode node,
                    const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    if (!wg_targets_are_finished())
        settle_module(context, wg_graph_edit(context, exec, node, kernel));
}

void wg_graphs_launch(CUcontext context, CUgraphExec exec)
{
    struct wg_graph *graph = wg_graph_borrow(exec);
    for (size_t i = 0; graph && i < graph->node_count; i++) {
        const struct wg_node *node = graph->nodes[i];
        const struct wg_call *call = &node->call;
        if (!call->shape)
            continue;
        wg_history_add_launch(call);
        const struct wg_planned_launch *target =
            wg_targets_match_node(call->shape, call->shape->node_launches++, node->occurrence,
                                  node->first_sibling->siblings);
        if (target)
            wg_tracing_add(context, target, &call->binding, call->shape, (int32_t)node->turn);
    }
    wg_graph_give_back(graph);
}

bool wg_graphs_have_patched(void)
{
    return has_patched;
}
