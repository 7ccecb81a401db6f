#include "collector/guest/driver.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/hash.h"
#include "base/trace.h"
#include "base/uuid.h"
#include "collector/guest/spool_writer.h"

struct wg_driver wg_driver;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_spool_device devices[WG_MAX_DEVICES];
static atomic_bool is_described[WG_MAX_DEVICES];

bool wg_driver_load(void)
{
    static const char *const names[] = {WG_DRIVER_FUNCTIONS(WG_VENDOR_NAME) NULL};
    static const char library[] = "libcuda.so.1";
    if (!wg_vendor_load(library, names, &wg_driver))
        return false;
    wg_driver.cuFuncGetName = wg_vendor_find(library, "cuFuncGetName");
    wg_driver.cuGraphGetEdges_v2 = wg_vendor_find(library, "cuGraphGetEdges_v2");
    wg_driver.cuFuncGetParamInfo = wg_vendor_find(library, "cuFuncGetParamInfo");
    wg_driver.cuCtxRecordEvent = wg_vendor_find(library, "cuCtxRecordEvent");
    wg_driver.cuKernelGetLibrary = wg_vendor_find(library, "cuKernelGetLibrary");
    wg_driver.cuGraphGetEdges_v1 = wg_vendor_find(library, "cuGraphGetEdges");
    return true;
}

const char *wg_driver_text(CUresult result)
{
    const char *text = NULL;
    wg_driver.cuGetErrorString(result, &text);
    return text ? text : "an unknown error";
}

bool wg_driver_is_fault(CUresult result)
{
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

static uint32_t attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    wg_driver.cuDeviceGetAttribute(&value, which, device);
    return value;
}

static void describe(CUdevice gpu, struct wg_spool_device *record)
{
    int version = 0;
    size_t memory_bytes = 0;
    CUuuid uuid = {0};
    wg_driver.cuDriverGetVersion(&version);
    wg_driver.cuDeviceTotalMem(&memory_bytes, gpu);
    wg_driver.cuDeviceGetUuid_v2(&uuid, gpu); /* The first version gives all MIG slices one id. */
    struct wg_device *device = &record->device;
    *device = (struct wg_device){
        .architecture = attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                        attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .sm_count = attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .warps_per_sm =
            attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / WG_LANES,
        .blocks_per_sm = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
        .registers_per_sm = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
        .shared_bytes_per_sm =
            attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .reserved_shared_bytes_per_block =
            attribute(gpu, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
        .l2_bytes = attribute(gpu, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
        .clock_khz = attribute(gpu, CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
        .memory_clock_khz = attribute(gpu, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
        .memory_bus_bits = attribute(gpu, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
        .driver_version = version,
        .memory_bytes = memory_bytes,
    };
    wg_driver.cuDeviceGetName(device->name, sizeof device->name - 1, gpu);
    wg_uuid_format(uuid.bytes, device->uuid);
    record->key = wg_hash(WG_HASH_START, device->name, strlen(device->name));
    record->key = wg_hash(record->key, &device->sm_count, sizeof device->sm_count);
}

int wg_driver_current_device(void)
{
    CUdevice ordinal;
    if (wg_driver.cuCtxGetDevice(&ordinal) || ordinal < 0 || ordinal >= WG_MAX_DEVICES)
        return -1;
    if (!is_described[ordinal]) {
        pthread_mutex_lock(&lock);
        if (!is_described[ordinal])
            describe(ordinal, &devices[ordinal]);
        is_described[ordinal] = true;
        pthread_mutex_unlock(&lock);
    }
    return ordinal;
}

const struct wg_spool_device *wg_driver_device(int ordinal)
{
    bool known = ordinal >= 0 && ordinal < WG_MAX_DEVICES && is_described[ordinal];
    return known ? &devices[ordinal] : NULL;
}
