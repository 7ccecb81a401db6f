#include "kernels/harness/gpu.h"

#include <cuda_runtime_api.h>
#include <unistd.h>

/* For some milliseconds after large arrays are freed, kernels run up to 5% slow, as if the memory
 * were being cleared beside them. The next problem waits that out. */
static const double settling_seconds_per_byte = 1e-11;
static double unsettled_bytes, problem_bytes;

static void require_success(cudaError_t status, const char *doing)
{
    if (status == cudaErrorLaunchOutOfResources)
        wg_exit_failure("this kernel has too many registers for such a block; try a smaller "
                        "--block");
    if (status != cudaSuccess)
        wg_exit_failure("cannot %s: %s", doing, cudaGetErrorString(status));
}

void wg_gpu_require(double bytes)
{
    size_t free_bytes, total_bytes;
    int devices;
    cudaError_t status = cudaGetDeviceCount(&devices);
    if (status != cudaSuccess)
        wg_exit_failure("no usable NVIDIA GPU or driver (%s); --help says what runs on the CPU",
                        cudaGetErrorName(status));
    require_success(cudaMemGetInfo(&free_bytes, &total_bytes), "open the GPU");
    if (bytes > (double)free_bytes)
        wg_exit_failure("the problem does not fit the GPU: it needs %.1f GiB and %.1f GiB are free",
                        bytes / (1 << 30), (double)free_bytes / (1 << 30));
    usleep((useconds_t)(1e6 * settling_seconds_per_byte * unsettled_bytes));
    unsettled_bytes = 0;
}

void *wg_gpu_allocate(size_t bytes)
{
    void *memory;
    require_success(cudaMalloc(&memory, bytes), "allocate GPU memory");
    wg_gpu_zero(memory, bytes);
    problem_bytes += bytes;
    return memory;
}

void wg_gpu_free(void *memory)
{
    require_success(cudaFree(memory), "free GPU memory");
    unsettled_bytes += problem_bytes; /* A problem's arrays are freed together. */
    problem_bytes = 0;
}

void wg_gpu_zero(void *memory, size_t bytes)
{
    require_success(cudaMemsetAsync(memory, 0, bytes, NULL), "clear GPU memory");
}

void wg_gpu_copy(void *to, const void *from, size_t bytes)
{
    require_success(cudaGetLastError(), "launch a kernel with these sizes");
    require_success(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copy GPU memory");
}

void wg_gpu_finish(void)
{
    require_success(cudaGetLastError(), "launch a kernel with these sizes");
    require_success(cudaDeviceSynchronize(), "run a kernel");
}

double wg_gpu_time_steps(void (*step)(void *state), void *state, int steps)
{
    cudaEvent_t start, stop;
    require_success(cudaEventCreate(&start), "create a timer");
    require_success(cudaEventCreate(&stop), "create a timer");
    if (steps > 1) {
        step(state);
        steps--;
    }
    require_success(cudaEventRecord(start, NULL), "start a timer");
    for (int i = 0; i < steps; i++)
        step(state);
    require_success(cudaEventRecord(stop, NULL), "stop a timer");
    wg_gpu_finish();

    float elapsed_ms;
    require_success(cudaEventElapsedTime(&elapsed_ms, start, stop), "read a timer");
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return elapsed_ms * 1e-3 / steps;
}
