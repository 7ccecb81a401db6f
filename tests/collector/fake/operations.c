/* A program of copies, memsets and waits for the fake driver: operations CUBIN STEP[=NUMBER]...
 * A line that ends in a comment is looked for by that word. */
#include <cuda.h>
#include <cudaProfiler.h>
#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/collector/fake/fake.h"

enum { BYTES = 100003, THREADS = 256, BLOCKS = 8, MAX_CUBIN_BYTES = 1 << 20 };

#define APART __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
#define IS(name) (strcmp(step, name) == 0)

int cudaMemcpy_ptds(CUdeviceptr to, const void *from, size_t size);

static _Alignas(uint64_t) char image[MAX_CUBIN_BYTES];
static CUmodule module;
static CUdeviceptr data;
static unsigned char host[BYTES];
static volatile int failures;

static void start(const char *cubin)
{
    CUcontext context;
    FILE *file = fopen(cubin, "rbe");
    if (!file || fread(image, 1, sizeof image, file) == 0 || fclose(file) || cuInit(0) ||
        cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        cuModuleLoadData(&module, image) || cuMemAlloc(&data, 1 << 20))
        exit(2);
}

static APART void __device_stub__solve(uint64_t rounds) // NOLINT: the compiler's name
{
    CUfunction kernel;
    failures += cuModuleGetFunction(&kernel, module, "solve") ||
                cuLaunchKernel(kernel, BLOCKS, 1, 1, THREADS, 1, 1, 0, NULL,
                               (void *[]){&data, &rounds}, NULL);
}

static INLINED void solve(uint64_t rounds)
{
    __device_stub__solve(rounds);
}

static APART void upload(void)
{
    errno = EDOM;
    failures += cudaMemcpy_ptds(data, host, BYTES); // upload
    failures += errno != EDOM;
}

/* Its calls differ in nothing but one return address. */
static APART void wait_twice(void)
{
    failures += cuCtxSynchronize() != CUDA_SUCCESS; // first-wait
    failures += cuCtxSynchronize() != CUDA_SUCCESS; // second-wait
}

/* Each number makes for another stack. */
static APART void wait_below(long number)
{
    volatile char *room = __builtin_alloca(16 * number + 1);
    room[0] = 0;
    if (number % 2)
        failures += cuCtxSynchronize() != CUDA_SUCCESS; // odd-wait
    else
        failures -= cuCtxSynchronize() != CUDA_SUCCESS; // even-wait
}

static void *wait_in_thread(void *unused)
{
    wait_twice();
    return unused;
}

static void take_waiting_step(const char *step, long number)
{
    pthread_t thread;
    for (long i = 0; i < number; i++) {
        if (IS("waits"))
            wait_twice();
        else if (IS("stacks"))
            wait_below(i);
        else
            failures += !IS("threads") || pthread_create(&thread, NULL, wait_in_thread, NULL) ||
                        pthread_join(thread, NULL);
    }
}

static APART void take_step(const char *step, long number)
{
    if (IS("launch"))
        solve(number); // launch
    else if (IS("relaunch"))
        solve(2 * number); // relaunch
    else if (IS("upload"))
        upload();
    else if (IS("queue"))
        failures += cuMemcpyHtoDAsync(data, host, BYTES, NULL) != CUDA_SUCCESS; // queue
    else if (IS("refused"))
        failures += cuMemcpyHtoDAsync(data, NULL, BYTES, NULL) == CUDA_SUCCESS;
    else if (IS("memset"))
        failures += cuMemsetD8Async(data, 0, number, NULL) != CUDA_SUCCESS; // memset
    else if (IS("change"))
        host[number]++;
    else if (IS("idle-ms"))
        fake_now_ns += number * 1000000;
    else if (IS("load"))
        failures += cuModuleLoadData(&(CUmodule){0}, image) != CUDA_SUCCESS;
    else if (IS("pin"))
        cuMemHostRegister(host, BYTES, 0);
    else if (IS("push"))
        nvtxRangePushA("step");
    else if (IS("pop"))
        nvtxRangePop();
    else if (IS("profiler"))
        failures += (number ? cuProfilerStart() : cuProfilerStop()) != CUDA_SUCCESS;
    else
        take_waiting_step(step, number);
    failures += 0; /* No call is a tail call. */
}

int main(int argc, char **argv)
{
    start(argv[1]);
    for (int i = 2; i < argc; i++) {
        char *value = argv[i], *step = strsep(&value, "=");
        take_step(step, value ? strtol(value, NULL, 10) : 1);
    }
    return failures != 0;
}
