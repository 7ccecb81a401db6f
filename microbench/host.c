#include "microbench/host.h"

#include <math.h>

#include "base/clock.h"
#include "microbench/launch.h"
#include "microbench/sweep.h"

enum { LINK_BYTES = 64 * WG_MIB, LAUNCHES = 256, TRIES = 4, QUEUEING_NS_PER_LAUNCH = 12000 };

struct rig {
    const struct wg_stopwatch *stopwatch;
    void *pinned;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
};

enum work { TO_DEVICE, TO_HOST, READ_MAPPED, WRITE_MAPPED, WAITED, QUEUED, GRAPH, WORKS };

static cudaError_t start_work(const struct rig *rig, enum work work)
{
    char *device = rig->stopwatch->out;
    if (work == TO_DEVICE || work == TO_HOST)
        return cudaMemcpyAsync(work == TO_HOST ? rig->pinned : device,
                               work == TO_HOST ? device : rig->pinned, LINK_BYTES,
                               cudaMemcpyDefault, rig->stream);
    if (work == GRAPH)
        return cudaGraphLaunch(rig->runnable, rig->stream);
    if (work == READ_MAPPED || work == WRITE_MAPPED)
        wg_launch_copy(work == READ_MAPPED ? device : rig->pinned,
                       work == READ_MAPPED ? rig->pinned : device, LINK_BYTES, rig->stream);
    for (int i = 0; i < LAUNCHES && work >= WAITED; i++) {
        wg_launch_copy(device, device, 0, rig->stream);
        if (work == WAITED)
            cudaStreamSynchronize(rig->stream);
    }
    return cudaGetLastError();
}

/* Lowers the best times so far: the GPU's for the work, and the host's to ask for it. */
static struct wg_error *time_work(const struct rig *rig, enum work work, double *gpu_us,
                                  double *host_us)
{
    const struct wg_stopwatch *stopwatch = rig->stopwatch;
    float milliseconds;
    if (work >= QUEUED)
        wg_launch_pause(QUEUEING_NS_PER_LAUNCH * LAUNCHES);
    WG_TRY_CUDA(cudaEventRecord(stopwatch->start, rig->stream), "record an event");
    double start_s = wg_clock_s();
    WG_TRY_CUDA(start_work(rig, work), "start a probe of the host");
    *host_us = fmin(*host_us, 1e6 * (wg_clock_s() - start_s));
    WG_TRY_CUDA(cudaEventRecord(stopwatch->stop, rig->stream), "record an event");
    WG_TRY_CUDA(cudaEventSynchronize(stopwatch->stop), "run a probe of the host");
    WG_TRY_CUDA(cudaEventElapsedTime(&milliseconds, stopwatch->start, stopwatch->stop),
                "read a probe's time");
    *gpu_us = fmin(*gpu_us, 1000.0 * milliseconds);
    return NULL;
}

static struct wg_error *open_rig(struct rig *rig)
{
    WG_TRY_CUDA(cudaMallocHost(&rig->pinned, LINK_BYTES), "allocate pinned memory");
    WG_TRY_CUDA(cudaStreamCreate(&rig->stream), "create a stream");
    WG_TRY_CUDA(cudaStreamBeginCapture(rig->stream, cudaStreamCaptureModeThreadLocal),
                "capture a graph");
    cudaError_t status = start_work(rig, QUEUED);
    WG_TRY_CUDA(cudaStreamEndCapture(rig->stream, &rig->graph), "capture a graph");
    WG_TRY_CUDA(status, "capture a graph");
    return wg_error_from_cuda(cudaGraphInstantiateWithFlags(&rig->runnable, rig->graph, 0),
                              "build a graph");
}

static void close_rig(struct rig *rig)
{
    if (rig->runnable)
        cudaGraphExecDestroy(rig->runnable);
    if (rig->graph)
        cudaGraphDestroy(rig->graph);
    if (rig->stream)
        cudaStreamDestroy(rig->stream);
    cudaFreeHost(rig->pinned);
}

struct wg_error *wg_measure_host(const struct wg_stopwatch *stopwatch, struct wg_host_costs *costs)
{
    WG_CLEANUP(close_rig) struct rig rig = {.stopwatch = stopwatch};
    WG_TRY(open_rig(&rig));
    double gpu_us[WORKS], host_us[WORKS];
    for (int work = 0; work < WORKS; work++) {
        gpu_us[work] = host_us[work] = INFINITY;
        for (int i = 0; i < TRIES; i++)
            WG_TRY(time_work(&rig, work, &gpu_us[work], &host_us[work]));
    }
    *costs = (struct wg_host_costs){
        .to_device_bytes_per_us = LINK_BYTES / gpu_us[TO_DEVICE],
        .to_host_bytes_per_us = LINK_BYTES / gpu_us[TO_HOST],
        .mapped_read_bytes_per_us = LINK_BYTES / gpu_us[READ_MAPPED],
        .mapped_write_bytes_per_us = LINK_BYTES / gpu_us[WRITE_MAPPED],
        .launch_call_us = host_us[QUEUED] / LAUNCHES,
        .waited_launch_us = gpu_us[WAITED] / LAUNCHES,
        .queued_launch_us = gpu_us[QUEUED] / LAUNCHES,
        .graph_launch_us = gpu_us[GRAPH] / LAUNCHES,
    };
    WG_TRY(wg_measure_graphs(stopwatch->out, rig.stream, costs));
    WG_TRY(wg_measure_host_memory(stopwatch->out, costs));
    wg_launch_fill(stopwatch->out, LINK_BYTES); /* The probes that follow expect noise. */
    return NULL;
}
