#include "replay/trials/bench.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"

extern const char wg_trial_helpers[];

enum { DELAY_CYCLES = 30000, EMPTY_TIMINGS = 7 };

struct wg_error *wg_buffer_reserve(struct wg_buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->bytes)
        return NULL;
    if (buffer->address)
        wg_cuda.cuMemFree(buffer->address);
    *buffer = (struct wg_buffer){0};
    CUdeviceptr address;
    CUresult result = wg_cuda.cuMemAlloc(&address, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return wg_error_create("the GPU has no room for %zu MiB more", (bytes >> 20) + 1);
    WG_TRY(wg_cuda_error(result, "cuMemAlloc"));
    *buffer = (struct wg_buffer){address, bytes};
    return NULL;
}

void wg_buffer_release(const struct wg_bench *bench, struct wg_buffer *buffer)
{
    if (buffer->address && !bench->lost)
        wg_cuda.cuMemFree(buffer->address);
    *buffer = (struct wg_buffer){0};
}

struct wg_error *wg_bench_launch(struct wg_bench *bench, enum wg_helper helper, size_t blocks,
                                 void **arguments)
{
    if (blocks)
        WG_CUDA_TRY(cuLaunchKernel, bench->helpers[helper], (unsigned)blocks, 1, 1,
                    WG_HELPER_THREADS, 1, 1, 0, NULL, arguments, NULL);
    return NULL;
}

struct wg_error *wg_bench_drain(struct wg_bench *bench, double seconds)
{
    double start = wg_clock_s();
    CUresult result = wg_cuda.cuEventRecord(bench->drained, NULL);
    if (result == CUDA_SUCCESS)
        result = CUDA_ERROR_NOT_READY;
    while (result == CUDA_ERROR_NOT_READY && wg_clock_s() - start < seconds) {
        if (wg_clock_s() - start > 0.02)
            usleep(500);
        result = wg_cuda.cuEventQuery(bench->drained);
    }
    bench->lost = result != CUDA_SUCCESS;
    if (result == CUDA_ERROR_NOT_READY)
        return wg_error_create("it had not finished after %.1f s", seconds);
    return wg_cuda_error(result, "it faulted");
}

/* The delay lets the host queue the launch before the timer starts. */
struct wg_error *wg_bench_start_timer(struct wg_bench *bench, unsigned timer)
{
    WG_TRY(wg_bench_launch(bench, WG_HELPER_DELAY, 1, (void *[]){&(long long){DELAY_CYCLES}}));
    return WG_CUDA_CALL(cuEventRecord, bench->starts[timer], NULL);
}

struct wg_error *wg_bench_stop_timer(struct wg_bench *bench, unsigned timer)
{
    return WG_CUDA_CALL(cuEventRecord, bench->stops[timer], NULL);
}

struct wg_error *wg_bench_read_timer(const struct wg_bench *bench, unsigned timer, double *us)
{
    float ms;
    WG_CUDA_TRY(cuEventElapsedTime, &ms, bench->starts[timer], bench->stops[timer]);
    *us = fmax(ms * 1e3 - bench->timer_us, 0.1);
    return NULL;
}

static struct wg_error *time_nothing(struct wg_bench *bench)
{
    double us[EMPTY_TIMINGS];
    for (unsigned timer = 0; timer < EMPTY_TIMINGS; timer++) {
        WG_TRY(wg_bench_start_timer(bench, timer));
        WG_TRY(wg_bench_stop_timer(bench, timer));
    }
    WG_TRY(wg_bench_drain(bench, 60));
    for (unsigned timer = 0; timer < EMPTY_TIMINGS; timer++)
        WG_TRY(wg_bench_read_timer(bench, timer, &us[timer]));
    bench->timer_us = wg_median(us, EMPTY_TIMINGS);
    return NULL;
}

static struct wg_error *describe_device(struct wg_bench *bench)
{
    static const CUdevice_attribute wanted[] = {
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE};
    int values[4];
    CUdevice device;
    WG_CUDA_TRY(cuCtxGetDevice, &device);
    for (size_t i = 0; i < 4; i++)
        WG_CUDA_TRY(cuDeviceGetAttribute, &values[i], wanted[i], device);
    bench->architecture = (uint32_t)(10 * values[0] + values[1]);
    bench->sm_count = (uint32_t)values[2];
    bench->l2_bytes = (uint32_t)values[3];
    return NULL;
}

struct wg_error *wg_bench_open(struct wg_bench *bench)
{
    static const char *const names[WG_HELPERS] = {"restore",  "hash",  "compare",
                                                  "relayout", "sweep", "delay"};
    *bench = (struct wg_bench){0};
    WG_TRY(describe_device(bench));
    WG_CUDA_TRY(cuModuleLoadData, &bench->module, wg_trial_helpers);
    for (size_t i = 0; i < WG_HELPERS; i++)
        WG_CUDA_TRY(cuModuleGetFunction, &bench->helpers[i], bench->module, names[i]);
    WG_CUDA_TRY(cuEventCreate, &bench->drained, CU_EVENT_DISABLE_TIMING);
    for (size_t i = 0; i < WG_BENCH_TIMERS; i++) {
        WG_CUDA_TRY(cuEventCreate, &bench->starts[i], CU_EVENT_DEFAULT);
        WG_CUDA_TRY(cuEventCreate, &bench->stops[i], CU_EVENT_DEFAULT);
    }
    return time_nothing(bench);
}

void wg_bench_close(struct wg_bench *bench)
{
    if (bench->lost)
        return;
    wg_buffer_release(bench, &bench->moved);
    wg_buffer_release(bench, &bench->cold);
    for (size_t i = 0; i < WG_BENCH_TIMERS; i++) {
        if (bench->starts[i])
            wg_cuda.cuEventDestroy(bench->starts[i]);
        if (bench->stops[i])
            wg_cuda.cuEventDestroy(bench->stops[i]);
    }
    if (bench->drained)
        wg_cuda.cuEventDestroy(bench->drained);
    if (bench->module)
        wg_cuda.cuModuleUnload(bench->module);
}
