#include "tests/cures/fake_gpu.h"

#include <string.h>

#include "base/hash.h"
#include "replay/trials/helpers.h"

#define UNUSED __attribute__((unused))

struct fake_gpu fake_gpu;
static double clock_us;

static uint8_t *at(uint64_t address)
{
    return fake_gpu.machine.memory + (address - fake_gpu.machine.base);
}

static CUresult status(void)
{
    return fake_gpu.has_faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

/* Stands for every call whose arguments do not matter here. */
static CUresult succeed(void)
{
    return status();
}

static CUresult fail(void)
{
    return CUDA_ERROR_NOT_FOUND;
}

static CUresult describe_error(UNUSED CUresult result, const char **text)
{
    *text = "an illegal memory access was encountered";
    return CUDA_SUCCESS;
}

static CUresult device_attribute(int *value, CUdevice_attribute which, UNUSED CUdevice device)
{
    *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
                 ? 8
                 : which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
    return status();
}

static CUresult function_attribute(int *value, CUfunction_attribute which,
                                   UNUSED CUfunction function)
{
    *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024
             : which == CU_FUNC_ATTRIBUTE_NUM_REGS            ? 200
                                                              : 0;
    return status();
}

/* The whole parameter block is one parameter. */
static CUresult parameter_info(UNUSED CUfunction function, size_t index, size_t *offset,
                               size_t *size)
{
    *offset = *size = 0;
    return index ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes)
{
    if (fake_gpu.next_free + bytes > fake_gpu.machine.base + fake_gpu.machine.bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *address = fake_gpu.next_free;
    fake_gpu.next_free += (bytes + 255) / 256 * 256;
    fake_gpu.held++;
    return status();
}

static CUresult release(void)
{
    fake_gpu.held--;
    return status();
}

static CUresult copy_in(CUdeviceptr to, const void *from, size_t bytes)
{
    memcpy(at(to), from, bytes);
    return status();
}

static CUresult copy_out(void *to, CUdeviceptr from, size_t bytes)
{
    memcpy(to, at(from), bytes);
    return status();
}

static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes, UNUSED CUstream stream)
{
    return copy_in(to, at(from), bytes);
}

static CUresult fill(CUdeviceptr to, unsigned char byte, size_t bytes)
{
    memset(at(to), byte, bytes);
    return status();
}

static CUresult create_event(CUevent *event, UNUSED unsigned flags)
{
    static double times[64];
    *event = (CUevent)&times[fake_gpu.held++ % WG_COUNT(times)];
    return status();
}

static CUresult record_event(CUevent event, UNUSED CUstream stream)
{
    *(double *)event = clock_us;
    return status();
}

static CUresult elapsed(float *ms, CUevent start, CUevent stop)
{
    *ms = (float)((*(double *)stop - *(double *)start) / 1e3);
    return status();
}

static CUresult start_link(UNUSED unsigned count, UNUSED CUjit_option *options,
                           UNUSED void **values, CUlinkState *link)
{
    static char *text;
    *link = (CUlinkState)&text;
    return status();
}

static CUresult add_to_link(CUlinkState link, UNUSED CUjitInputType type, void *text,
                            UNUSED size_t size, UNUSED const char *name, UNUSED unsigned count,
                            UNUSED CUjit_option *options, UNUSED void **values)
{
    *(void **)link = text;
    return status();
}

static CUresult complete_link(CUlinkState link, void **cubin, size_t *size)
{
    *cubin = *(void **)link;
    *size = strlen(*cubin) + 1;
    return status();
}

/* A module is its text. A function is that too, or else a helper's name. */
static CUresult load_module(CUmodule *module, const void *image)
{
    const char *text = strncmp(image, ".version", 8) ? "" : image;
    *module = (CUmodule)wg_arena_string(&fake_gpu.arena, text, strlen(text));
    fake_gpu.held++;
    return status();
}

static CUresult get_function(CUfunction *function, CUmodule module, const char *name)
{
    *function = *(char *)module ? (CUfunction)module : (CUfunction)name;
    return status();
}

static CUresult launch(const CUlaunchConfig *config, CUfunction function, void **parameters,
                       UNUSED void **extra)
{
    const char *ptx = (const char *)function;
    struct machine *machine = &fake_gpu.machine;
    struct wg_error *error = NULL;
    if (fake_gpu.too_large_on && strstr(ptx, fake_gpu.too_large_on))
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    machine->loads = machine->stores = 0;
    if (!fake_gpu.idles_on || !strstr(ptx, fake_gpu.idles_on))
        error = interpret(ptx, fake_gpu.kernel,
                          (uint32_t[]){config->gridDimX, config->gridDimY, config->gridDimZ},
                          (uint32_t[]){config->blockDimX, config->blockDimY, config->blockDimZ},
                          parameters[0], machine);
    fake_gpu.has_faulted |= error || (fake_gpu.faults_on && strstr(ptx, fake_gpu.faults_on));
    wg_error_destroy(error);
    clock_us += 1 + 0.01 * (double)(machine->loads + machine->stores);
    return CUDA_SUCCESS;
}

static void relayout(const struct wg_relayout *move)
{
    for (uint64_t offset = 0; offset < move->end - move->begin; offset++) {
        uint64_t within = offset % move->record_bytes;
        uint8_t *old = at(move->begin + offset);
        uint8_t *moved =
            at(move->moved + offset / move->record_bytes * move->record_step +
               within / move->field_bytes * move->field_step + within % move->field_bytes);
        *(move->back ? old : moved) = *(move->back ? moved : old);
    }
}

/* The arrays here are shorter than a chunk, and no kernel's result varies. */
static CUresult launch_helper(CUfunction function, unsigned blocks, UNUSED unsigned y,
                              UNUSED unsigned z, UNUSED unsigned threads, UNUSED unsigned rows,
                              UNUSED unsigned layers, UNUSED unsigned shared,
                              UNUSED CUstream stream, void **parameters, UNUSED void **extra)
{
    const char *name = (const char *)function;
    if (!strcmp(name, "relayout"))
        relayout(parameters[0]);
    for (unsigned i = 0; i < blocks && strstr("restore hash compare", name); i++) {
        const struct wg_chunk *chunk = (struct wg_chunk *)at(*(uint64_t *)parameters[0]) + i;
        uint8_t *bytes = at(chunk->address);
        if (*name == 'r' && chunk->source) {
            memcpy(bytes, at(chunk->source), chunk->bytes);
        } else if (*name == 'r') {
            memset(bytes, (int)chunk->fill, chunk->bytes);
        } else if (*name == 'h') {
            ((uint64_t *)at(*(uint64_t *)parameters[1]))[i] =
                wg_hash(WG_HASH_START, bytes, chunk->bytes);
        } else {
            struct wg_difference *found =
                (struct wg_difference *)at(*(uint64_t *)parameters[1]) + i;
            *found = (struct wg_difference){.words = 0};
            for (uint32_t byte = 0; byte < chunk->bytes; byte++)
                found->nonzero += bytes[byte] && bytes[byte] != at(chunk->source)[byte];
        }
    }
    return status();
}

void fake_gpu_install(void)
{
    wg_cuda = (struct wg_cuda){
        .cuCtxGetDevice = (void *)succeed,
        .cuDeviceGetAttribute = device_attribute,
        .cuEventCreate = create_event,
        .cuEventDestroy = (void *)release,
        .cuEventElapsedTime = elapsed,
        .cuEventQuery = (void *)succeed,
        .cuEventRecord = record_event,
        .cuFuncGetAttribute = function_attribute,
        .cuFuncGetParamInfo = parameter_info,
        .cuFuncSetAttribute = (void *)succeed,
        .cuGetErrorString = describe_error,
        .cuLaunchKernel = launch_helper,
        .cuLaunchKernelEx = launch,
        .cuLinkAddData = add_to_link,
        .cuLinkComplete = complete_link,
        .cuLinkCreate = start_link,
        .cuLinkDestroy = (void *)succeed,
        .cuMemAlloc = allocate,
        .cuMemFree = (void *)release,
        .cuMemcpyAsync = copy,
        .cuMemcpyDtoH = copy_out,
        .cuMemcpyHtoD = copy_in,
        .cuMemsetD8 = fill,
        .cuModuleGetFunction = get_function,
        .cuModuleGetGlobal = (void *)fail,
        .cuModuleLoadData = load_module,
        .cuModuleUnload = (void *)release,
    };
}
