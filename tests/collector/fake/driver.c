/* libcuda.so.1, with two GPUs of different models. Troubles: an "old-driver", and in a replay
 * process kernels that "replay-differs", "replay-varies", "replay-faults" or "replay-hangs". */
#include <cudaProfiler.h>
#include <cupti.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "collector/snapshot/digest.h"
#include "tests/collector/fake/fake.h"

enum { BLOCK_NS = 100, MIGRATION_NS = 5000000, GAP_NS = 1000 };

static struct CUctx_st contexts[] = {{0}, {1}};
static _Thread_local CUcontext current;
static const struct fake_tool *tool;
static _Atomic uint32_t correlation;
uint64_t fake_now_ns, fake_unmigrated_address;
static CUresult sticky_error;
static bool has_faulted; /* It shows when somebody waits. */

bool fake_subscribe(const struct fake_tool *subscriber)
{
    tool = tool ? tool : subscriber;
    return tool == subscriber;
}

bool fake_has_trouble(const char *trouble)
{
    const char *named = getenv("FAKE_TROUBLE");
    return named && strcmp(named, trouble) == 0;
}

struct fake_call fake_enter(uint32_t id, const void *parameters)
{
    struct fake_call call = {id, ++correlation, current, parameters, CUDA_SUCCESS};
    if (tool)
        tool->on_call(&call, false);
    return call;
}

CUresult fake_leave(struct fake_call call, CUresult result)
{
    call.result = sticky_error ? sticky_error : result;
    if (tool)
        tool->on_call(&call, true);
    return call.result;
}

CUresult cuInit(unsigned flags)
{
    fake_now_ns = time(NULL) * UINT64_C(1000000000);
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = library ? dlsym(library, "InitializeInjection") : NULL;
    return path && !(initialize && initialize()) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = fake_has_trouble("old-driver") ? CUDA_VERSION - 1000 : CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 65536,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 228 << 10,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 50 << 20,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1980000,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 2619000,
    };
    *value = values[attribute];
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && fake_has_trouble("exclusive"))
        *value = CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    snprintf(name, size, "Fake GPU %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    memset(uuid, device + 1, sizeof *uuid);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = (size_t)80 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    cuDevicePrimaryCtxRetain_params parameters = {context, device};
    struct fake_call call =
        fake_enter(CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRetain, &parameters);
    *context = &contexts[device];
    return fake_leave(call, fake_take_context());
}

CUresult cuDeviceGetCount(int *count)
{
    *count = sizeof contexts / sizeof *contexts;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = current ? current->device : 0;
    return current ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxSynchronize(void)
{
    fake_await_host_function();
    sticky_error = has_faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : sticky_error;
    return fake_leave(fake_enter(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, NULL), CUDA_SUCCESS);
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "illegal address" : "another error";
    return CUDA_SUCCESS;
}

CUresult cuProfilerStart(void)
{
    return fake_leave(fake_enter(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, NULL), CUDA_SUCCESS);
}

CUresult cuProfilerStop(void)
{
    return fake_leave(fake_enter(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop, NULL), CUDA_SUCCESS);
}

/* What is no cubin is taken for the digest's fatbin. */
CUresult cuModuleLoadData(CUmodule *loaded, const void *image)
{
    const Elf64_Ehdr *header = image;
    size_t size = memcmp(image, ELFMAG, SELFMAG) != 0
                      ? 0
                      : MAX(header->e_shoff + (size_t)header->e_shnum * header->e_shentsize,
                            header->e_phoff + (size_t)header->e_phnum * header->e_phentsize);
    cuModuleLoadData_params parameters = {loaded, image};
    struct fake_call call = fake_enter(CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, &parameters);
    CUmodule module = *loaded = malloc(sizeof *module + size);
    *module = (struct CUmod_st){current, call.correlation,
                                .cubin = {memcpy(module + 1, image, size), size}};
    if (tool)
        tool->on_module(module);
    return fake_leave(call, CUDA_SUCCESS);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    cuModuleGetFunction_params parameters = {function, module, name};
    struct fake_call call = fake_enter(CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction, &parameters);
    *function = malloc(sizeof **function);
    **function = (struct CUfunc_st){module, .code = wg_cubin_code(module->cubin, name)};
    snprintf((*function)->name, sizeof(*function)->name, "%s", name);
    bool is_digest = strcmp(name, WG_DIGEST_KERNEL) == 0;
    return fake_leave(call,
                      (*function)->code.data || is_digest ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND);
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    *address = (uintptr_t)&module->extra_rounds;
    *size = sizeof module->extra_rounds;
    return strcmp(name, "extra_rounds") == 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function)
{
    *module = function->module;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    *name = function->name;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    *size = sizeof(uint64_t);
    *offset = index * *size;
    return index < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static void digest(struct wg_digest *digests, size_t count)
{
    for (struct wg_digest *chunk = digests; chunk < digests + count; chunk++) {
        chunk->value = 0;
        for (uint64_t at = 0; at < chunk->size; at += sizeof at) {
            uint64_t word = 0;
            memcpy(&word, (const char *)chunk->address + at, MIN(sizeof word, chunk->size - at));
            chunk->value += wg_digest_word(word, at / sizeof word);
        }
    }
}

static bool has_replay_trouble(const char *trouble)
{
    return strcmp(program_invocation_short_name, "warpgauge-replay") == 0 &&
           fake_has_trouble(trouble);
}

/* One word for each block stands for all its threads'. */
static void bump(const struct fake_launch *launch)
{
    while (has_replay_trouble("replay-hangs"))
        pause();
    static int runs;
    bool is_off = has_replay_trouble("replay-differs") ||
                  (has_replay_trouble("replay-varies") && ++runs % 8 != 0);
    for (uint64_t block = 0; launch->data && block < launch->blocks; block++)
        *(int *)(launch->data + block * launch->threads * FAKE_STRIDE_BYTES) +=
            (int)launch->rounds + is_off;
}

static void execute(struct fake_launch launch)
{
    launch.has_migrated = launch.data && launch.data == fake_unmigrated_address;
    launch.has_faulted = launch.data == 0;
    launch.start_ns = fake_now_ns + GAP_NS;
    launch.end_ns = launch.start_ns + launch.rounds * launch.blocks * BLOCK_NS;
    if (launch.has_migrated) {
        launch.end_ns += MIGRATION_NS;
        fake_unmigrated_address = 0;
    }
    fake_now_ns = launch.end_ns;
    if (tool)
        tool->on_launch(&launch);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    cuLaunchKernel_params parameters = {function, grid_x,       grid_y, grid_z,    block_x, block_y,
                                        block_z,  shared_bytes, stream, arguments, extra};
    struct fake_call call = fake_enter(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &parameters);
    uint64_t data = *(uint64_t *)arguments[0];
    struct fake_launch launch = {function, grid_x, block_x, call.correlation, .data = data};
    if (!function->code.data) {
        digest((struct wg_digest *)data, grid_x);
    } else if (!sticky_error) {
        launch.rounds = *(uint64_t *)arguments[1] + function->module->extra_rounds;
        bump(&launch);
        execute(launch);
        has_faulted |= !data || has_replay_trouble("replay-faults");
    }
    return fake_leave(call, CUDA_SUCCESS);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra)
{
    return cuLaunchKernel(function, config->gridDimX, 1, 1, config->blockDimX, 1, 1, 0, NULL,
                          arguments, extra);
}
