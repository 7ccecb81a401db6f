/* A CUDA program for the fake driver, which does what its arguments say, in turn:
 * program CUBIN STEP[=VALUE]... */
#include <cudaProfiler.h>
#include <cupti.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/collector/fake/fake.h"

enum { THREADS = 256, BLOCK_BYTES = 32 * THREADS, MAX_CUBIN_BYTES = 1 << 20 };

static const char *cubin;
static CUmodule module;
static CUdeviceptr data;
static uint64_t rounds = 1, blocks = 64, array_bytes = 128 * BLOCK_BYTES;

static void check(CUresult result)
{
    if (result) {
        fprintf(stderr, "CUDA error %d\n", result);
        exit(2);
    }
}

static void use_device(int device)
{
    CUcontext context;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
    static _Alignas(uint64_t) char image[MAX_CUBIN_BYTES];
    FILE *file = fopen(cubin, "rbe");
    if (!file || fread(image, 1, sizeof image, file) == 0 || fclose(file))
        exit(2);
    check(cuModuleLoadData(&module, image));
    check(cuMemAlloc(&data, array_bytes));
}

static void launch(const char *name, long times)
{
    CUfunction kernel;
    if (!module)
        use_device(0);
    check(cuModuleGetFunction(&kernel, module, name));
    for (long i = 0; i < times; i++)
        check(cuLaunchKernel(kernel, blocks, 1, 1, THREADS, 1, 1, 0, NULL,
                             (void *[]){&data, &rounds}, NULL));
    check(cuCtxSynchronize());
    printf("%s %ld\n", name, times);
    fflush(stdout);
}

static void await_release(void *released)
{
    sem_wait(released);
}

/* The launches queue behind a host function, which returns only once they are all made. */
static void launch_held(long times)
{
    static sem_t released;
    CUfunction kernel;
    sem_init(&released, 0, 0);
    check(cuModuleGetFunction(&kernel, module, "prepare"));
    check(cuLaunchHostFunc_v2(NULL, await_release, &released, 0));
    for (long i = 0; i < times; i++)
        check(cuLaunchKernel(kernel, blocks, 1, 1, THREADS, 1, 1, 0, NULL,
                             (void *[]){&data, &rounds}, NULL));
    sem_post(&released);
    check(cuCtxSynchronize());
}

static void *launch_in_own_stream(void *times)
{
    CUcontext context;
    CUfunction kernel;
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    check(cuModuleGetFunction(&kernel, module, "prepare"));
    for (long i = 0; i < *(long *)times; i++)
        check(cuLaunchKernel(kernel, blocks, 1, 1, THREADS, 1, 1, 0, CU_STREAM_PER_THREAD,
                             (void *[]){&data, &rounds}, NULL));
    return NULL;
}

static void *launch_then_clear(void *times)
{
    launch_in_own_stream(&(long){1});
    for (long i = 0; i < *(long *)times; i++)
        check(cuMemsetD8Async(data, 0, 1, CU_STREAM_PER_THREAD));
    return NULL;
}

/* The second thread begins while the first is at work. */
static void launch_beside(void *(*work)(void *), long times)
{
    enum { HEAD_START_US = 50000 };
    pthread_t first;
    check(pthread_create(&first, NULL, work, &times));
    usleep(HEAD_START_US);
    launch_in_own_stream(&times);
    pthread_join(first, NULL);
    check(cuCtxSynchronize());
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    static uint8_t space[1 << 16];
    *buffer = space;
    *size = sizeof space;
}

static void drop_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t filled)
{
}

/* Loads CUPTI, and may "subscribe" to it or "record" with it. */
static void use_cupti(const char *how)
{
    void *cupti = dlopen(WG_CUPTI_SONAME, RTLD_NOW);
    __typeof__(cuptiSubscribe) *subscribe = dlsym(cupti, "cuptiSubscribe");
    __typeof__(cuptiActivityRegisterCallbacks) *take =
        dlsym(cupti, "cuptiActivityRegisterCallbacks");
    if (strcmp(how, "subscribe") == 0)
        subscribe(&(CUpti_SubscriberHandle){0}, NULL, NULL);
    else if (strcmp(how, "record") == 0)
        take(lend_buffer, drop_buffer);
}

static long read_number(void)
{
    char line[32];
    return fgets(line, sizeof line, stdin) ? strtol(line, NULL, 10) : 0;
}

/* Whether an earlier run has made the file. */
static bool has_run_before(const char *mark)
{
    FILE *file = fopen(mark, "wx");
    return !file || fclose(file);
}

static void set_constant(uint64_t value)
{
    CUdeviceptr address;
    size_t size;
    check(cuModuleGetGlobal(&address, &size, module, "extra_rounds"));
    check(cuMemcpyHtoD(address, &value, size));
}

static size_t free_bytes(void)
{
    size_t left, total;
    check(cuMemGetInfo(&left, &total));
    return left;
}

/* No two chunks are alike, and all can be told in a file. */
static void fill_with_noise(void)
{
    if (!module)
        use_device(0);
    for (uint64_t at = 0; at < array_bytes; at += BLOCK_BYTES)
        snprintf((char *)data + at + sizeof at, BLOCK_BYTES / 2, "%s %" PRIu64, "private", at);
}

static void print_result(void)
{
    int first;
    check(cuMemcpyDtoH(&first, data, sizeof first));
    printf("first %d\n", first);
}

#define IS(name) (strcmp(step, name) == 0)

static void take_gpu_step(const char *step, long number)
{
    if (IS("device"))
        use_device((int)number);
    else if (IS("rounds"))
        rounds = number;
    else if (IS("blocks"))
        blocks = number;
    else if (IS("array-blocks"))
        array_bytes = number * BLOCK_BYTES;
    else if (IS("constant"))
        set_constant(number);
    else if (IS("hoard"))
        check(cuMemAlloc(&(CUdeviceptr){0}, number << 20));
    else if (IS("free"))
        printf("free %zu\n", free_bytes());
    else if (IS("noise"))
        fill_with_noise();
    else if (IS("result"))
        print_result();
    else if (IS("managed"))
        check(cuMemAllocManaged(&data, array_bytes, 0));
    else if (IS("held"))
        launch_held(number);
    else if (IS("two-threads"))
        launch_beside(launch_in_own_stream, number);
    else if (IS("beside-memsets"))
        launch_beside(launch_then_clear, number);
    else if (IS("null-pointer"))
        data = 0;
    else if (IS("profiler"))
        check(number ? cuProfilerStart() : cuProfilerStop());
    else
        launch(step, number);
}

static void take_step(const char *step, const char *value)
{
    long number = strcmp(value, "stdin") == 0 ? read_number() : strtol(value, NULL, 10);
    if (IS("push"))
        nvtxRangePushA(value);
    else if (IS("pop"))
        nvtxRangePop();
    else if (IS("cupti"))
        use_cupti(value);
    else if (IS("quit"))
        _exit((int)number);
    else if (IS("raise"))
        raise((int)number);
    else if (IS("wait") && printf("pid %d\n", getpid()) && !fflush(stdout))
        sleep(number);
    else if (IS("once") && has_run_before(value))
        exit(3);
    else if (!IS("once"))
        take_gpu_step(step, number);
}

int main(int argc, char **argv)
{
    cubin = argv[1];
    for (int i = 2; i < argc; i++) {
        char *value = argv[i], *step = strsep(&value, "=");
        take_step(step, value ? value : "");
    }
    return 0;
}
