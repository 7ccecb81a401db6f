#include "microbench/gpu.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/uuid.h"
#include "microbench/runtime.h"

struct wg_error *wg_error_from_cuda(cudaError_t status, const char *doing)
{
    if (status == cudaSuccess)
        return NULL;
    return wg_error_create("cannot %s: %s", doing, cudaGetErrorString(status));
}

struct wg_error *wg_gpu_count(int *count)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    cudaError_t status = cudaGetDeviceCount(count);
    if (driver == 0 || status == cudaErrorStubLibrary)
        return wg_error_create("no NVIDIA driver is installed, so there is no GPU to use");
    if (status == cudaErrorInsufficientDriver)
        return wg_error_create(
            "the NVIDIA driver supports CUDA %d.%d, but warpgauge was built with "
            "%d.%d; update the driver, or build with an older toolkit",
            driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    if (status == cudaErrorNoDevice)
        return wg_error_create("no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    return wg_error_from_cuda(status, "list the GPUs");
}

static uint32_t attribute(int ordinal, enum cudaDeviceAttr which)
{
    int value = 0;
    cudaDeviceGetAttribute(&value, which, ordinal);
    return value;
}

/* By the call that the collectors make, which tells MIG slices apart under every release. */
static struct wg_error *read_uuid(int ordinal, struct wg_device *device)
{
    cudaUUID_t uuid;
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NODELETE);
    int (*get_uuid)(cudaUUID_t *, int) = driver ? dlsym(driver, "cuDeviceGetUuid_v2") : NULL;
    bool has_answered = get_uuid && get_uuid(&uuid, ordinal) == 0;
    if (driver)
        dlclose(driver);
    if (!has_answered)
        return wg_error_create("the driver does not give the UUID of GPU %d", ordinal);
    wg_uuid_format(uuid.bytes, device->uuid);
    return NULL;
}

struct wg_error *wg_gpu_describe(int ordinal, struct wg_device *device)
{
    int count = 0, driver = 0;
    WG_TRY(wg_gpu_count(&count));
    if (ordinal < 0 || ordinal >= count)
        return wg_error_create("there is no GPU %d; this machine shows %d, counted from 0", ordinal,
                               count);
    struct cudaDeviceProp properties;
    WG_TRY_CUDA(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU");
    cudaDriverGetVersion(&driver);
    *device = (struct wg_device){
        .architecture = properties.major * 10 + properties.minor,
        .sm_count = properties.multiProcessorCount,
        .warps_per_sm = properties.maxThreadsPerMultiProcessor / properties.warpSize,
        .blocks_per_sm = properties.maxBlocksPerMultiProcessor,
        .registers_per_sm = properties.regsPerMultiprocessor,
        .shared_bytes_per_sm = properties.sharedMemPerMultiprocessor,
        .reserved_shared_bytes_per_block = properties.reservedSharedMemPerBlock,
        .l2_bytes = properties.l2CacheSize,
        .clock_khz = attribute(ordinal, cudaDevAttrClockRate),
        .memory_clock_khz = attribute(ordinal, cudaDevAttrMemoryClockRate),
        .memory_bus_bits = properties.memoryBusWidth,
        .driver_version = driver,
        .memory_bytes = properties.totalGlobalMem,
    };
    snprintf(device->name, sizeof device->name, "%.*s", (int)sizeof device->name - 1,
             properties.name);
    return read_uuid(ordinal, device);
}
