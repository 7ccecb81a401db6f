/* Kernels that prepare for a probe. */
#include "base/mix.h"
#include "microbench/launch.h"

__global__ static void fill(uint32_t *words, uint64_t count)
{
    for (uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        words[i] = wg_mix32(i) & 0x3fffffff; /* Finite, as floats and as doubles. */
}

void wg_launch_fill(void *buffer, uint64_t bytes)
{
    fill<<<4096, 256>>>((uint32_t *)buffer, bytes / sizeof(uint32_t));
}

__global__ static void copy(uint32_t *to, const uint32_t *from, uint64_t count)
{
    uint64_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        to[i] = from[i];
}

void wg_launch_copy(void *to, const void *from, uint64_t bytes, cudaStream_t stream)
{
    enum { THREADS = 256 };
    uint64_t count = bytes / sizeof(uint32_t);
    copy<<<count / THREADS + 1, THREADS, 0, stream>>>((uint32_t *)to, (const uint32_t *)from,
                                                      count);
}

__device__ static uint64_t now_ns()
{
    uint64_t time;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(time));
    return time;
}

__device__ static void wait_for(uint32_t nanoseconds)
{
    for (uint64_t start = now_ns(); now_ns() - start < nanoseconds;) {
    }
}

__global__ static void hold(uint32_t nanoseconds)
{
    wait_for(nanoseconds);
}

void wg_launch_pause(uint32_t nanoseconds)
{
    hold<<<1, 1>>>(nanoseconds);
}

__global__ static void census(wg_census *counts)
{
    enum { LONGER_THAN_DISPATCH_NS = 12000 };
    if (threadIdx.x == 0) {
        atomicMax(&counts->most, atomicAdd(&counts->present, 1) + 1);
        wait_for(LONGER_THAN_DISPATCH_NS);
        atomicSub(&counts->present, 1);
    }
    __syncthreads();
}

const void *wg_census_kernel(void)
{
    return (const void *)census;
}
