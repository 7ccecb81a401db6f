/* Times what graphs cost besides their kernels, by the host's clock. */
#include "microbench/host.h"

#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "microbench/launch.h"

enum { NODES = 256, TRIES = 4, CALLS = 64 };

struct graph {
    cudaGraph_t captured;
    cudaGraphExec_t runnable;
};

static void graph_clear(struct graph *graph)
{
    if (graph->runnable)
        cudaGraphExecDestroy(graph->runnable);
    if (graph->captured)
        cudaGraphDestroy(graph->captured);
    *graph = (struct graph){0};
}

static struct wg_error *build(char *device, cudaStream_t stream, int nodes, struct graph *graph)
{
    WG_TRY_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal),
                "capture a graph");
    for (int i = 0; i < nodes; i++)
        wg_launch_copy(device, device, 0, stream);
    WG_TRY_CUDA(cudaStreamEndCapture(stream, &graph->captured), "capture a graph");
    return wg_error_from_cuda(cudaGraphInstantiateWithFlags(&graph->runnable, graph->captured, 0),
                              "build a graph");
}

static struct wg_error *run(const struct graph *graph, cudaStream_t stream, int calls, double *us)
{
    double start_s = wg_clock_s();
    for (int i = 0; i < calls; i++)
        WG_TRY_CUDA(cudaGraphLaunch(graph->runnable, stream), "launch a graph");
    WG_TRY_CUDA(cudaStreamSynchronize(stream), "run a graph");
    *us = 1e6 * (wg_clock_s() - start_s) / calls;
    return NULL;
}

/* The first launch uploads the graph, so it takes longer than the second. */
static struct wg_error *time_building(char *device, cudaStream_t stream, int nodes, double *best_us)
{
    WG_CLEANUP(graph_clear) struct graph graph = {0};
    double start_s = wg_clock_s(), run_us;
    WG_TRY(build(device, stream, nodes, &graph));
    WG_TRY(run(&graph, stream, 1, &run_us));
    WG_TRY(run(&graph, stream, 1, &run_us));
    graph_clear(&graph);
    *best_us = fmin(*best_us, 1e6 * (wg_clock_s() - start_s) - 2 * run_us);
    return NULL;
}

static struct wg_error *time_calls(char *device, cudaStream_t stream, double *best_us)
{
    WG_CLEANUP(graph_clear) struct graph graph = {0};
    double call_us;
    WG_TRY(build(device, stream, 1, &graph));
    WG_TRY(run(&graph, stream, CALLS, &call_us));
    *best_us = fmin(*best_us, call_us);
    return NULL;
}

struct wg_error *wg_measure_graphs(char *device, cudaStream_t stream, struct wg_host_costs *costs)
{
    double one_us = INFINITY, many_us = INFINITY, call_us = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        WG_TRY(time_building(device, stream, 1, &one_us));
        WG_TRY(time_building(device, stream, NODES, &many_us));
        WG_TRY(time_calls(device, stream, &call_us));
    }
    costs->graph_build_us = fmax(0, one_us);
    costs->node_build_us = fmax(0, (many_us - one_us) / (NODES - 1));
    costs->graph_call_us = call_us;
    return NULL;
}
