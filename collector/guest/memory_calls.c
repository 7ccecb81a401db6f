#include "collector/guest/memory_calls.h"

#include <cupti.h>
#include <sys/param.h>

#include "collector/guest/gate.h"

#define ID(name) CUPTI_DRIVER_TRACE_CBID_##name
#define SYNCHRONOUS(name) ID(name) : case ID(name##_ptds)
#define ASYNCHRONOUS(name) ID(name) : case ID(name##_ptsz)

/* No GPU holds more threads at once, and no array has a larger element. */
enum { MOST_RESIDENT_THREADS = 1 << 19, LARGEST_TEXEL_BYTES = 16, MAX_UNMAPPED = 8192 };

static uint64_t array_bytes(size_t width, size_t height, size_t depth)
{
    return LARGEST_TEXEL_BYTES * width * MAX(height, 1) * MAX(depth, 1);
}

/* All versions of an allocating call start with the place for the address and then the size. */
uint64_t wg_api_wanted_bytes(uint32_t id, const void *parameters)
{
    const cuMemAllocPitch_v2_params *pitched = parameters;
    const cuCtxSetLimit_params *limit = parameters;
    const CUDA_ARRAY_DESCRIPTOR *plane = NULL;
    const CUDA_ARRAY3D_DESCRIPTOR *volume = NULL;
    switch (id) {
    case ID(cuMemAlloc_v2):
    case ID(cuMemAllocManaged):
    case ID(cuMemCreate):
    case ASYNCHRONOUS(cuMemAllocAsync):
    case ASYNCHRONOUS(cuMemAllocFromPoolAsync):
        return ((const cuMemAlloc_v2_params *)parameters)->bytesize;
    case ID(cuMemAllocPitch_v2):
        return roundup(pitched->WidthInBytes, 512) * pitched->Height;
    case ID(cuCtxSetLimit):
        return limit->value * (limit->limit == CU_LIMIT_STACK_SIZE ? MOST_RESIDENT_THREADS : 1);
    case ID(cuArrayCreate_v2):
        plane = ((const cuArrayCreate_v2_params *)parameters)->pAllocateArray;
        return plane ? array_bytes(plane->Width, plane->Height, 1) : 0;
    case ID(cuArray3DCreate_v2):
    case ID(cuMipmappedArrayCreate):
        volume = ((const cuArray3DCreate_v2_params *)parameters)->pAllocateArray;
        return volume ? 2 * array_bytes(volume->Width, volume->Height, volume->Depth) : 0;
    default:
        return 0;
    }
}

static struct wg_spool_region region(uint64_t address, uint64_t size, enum wg_memory_kind kind)
{
    return (struct wg_spool_region){address, size, .kind = kind};
}

static struct wg_spool_region opened_region(CUdeviceptr address)
{
    size_t size = 0;
    wg_driver.cuMemGetAddressRange(&address, &size, address);
    return region(address, size, WG_MEMORY_DEVICE);
}

/* While a stream is captured, the addresses that it gets have no memory behind them yet. */
static struct wg_spool_region pooled_region(const cuMemAlloc_v2_params *call, CUstream stream)
{
    bool is_captured = wg_gate_is_capturing(stream ? stream : CU_STREAM_PER_THREAD);
    return region(*call->dptr, is_captured ? 0 : call->bytesize, WG_MEMORY_DEVICE);
}

/* Whether a handle is of plain memory that this process has made, and has yet to map. Others may be
 * multicast objects, which a load must not touch. */
static bool is_own_memory(CUmemGenericAllocationHandle handle, bool is_new)
{
    static _Atomic CUmemGenericAllocationHandle unmapped[MAX_UNMAPPED];
    static atomic_uint next;
    if (is_new)
        unmapped[next++ % MAX_UNMAPPED] = handle;
    for (unsigned age = 1, end = next; !is_new && age <= MAX_UNMAPPED && age <= end; age++) {
        CUmemGenericAllocationHandle expected = handle;
        if (atomic_compare_exchange_strong(&unmapped[(end - age) % MAX_UNMAPPED], &expected, 0))
            return true;
    }
    return is_new;
}

/* A device's registers can be registered too, and reading those has effects. */
static struct wg_spool_region registered_region(const cuMemHostRegister_v2_params *call)
{
    bool is_memory = !(call->Flags & CU_MEMHOSTREGISTER_IOMEMORY);
    return region((uintptr_t)call->p, is_memory ? call->bytesize : 0, WG_MEMORY_HOST);
}

struct wg_spool_region wg_api_allocated(uint32_t id, const void *parameters)
{
    const cuMemAlloc_v2_params *plain = parameters;
    const cuMemAllocPitch_v2_params *pitched = parameters;
    const cuMemMap_params *placed = parameters;
    switch (id) {
    case ID(cuMemAlloc_v2):
        return region(*plain->dptr, plain->bytesize, WG_MEMORY_DEVICE);
    case ASYNCHRONOUS(cuMemAllocAsync):
        return pooled_region(plain, ((const cuMemAllocAsync_params *)parameters)->hStream);
    case ASYNCHRONOUS(cuMemAllocFromPoolAsync):
        return pooled_region(plain, ((const cuMemAllocFromPoolAsync_params *)parameters)->hStream);
    case ID(cuMemAllocManaged):
        return region(*plain->dptr, plain->bytesize, WG_MEMORY_MANAGED);
    case ID(cuMemHostAlloc):
    case ID(cuMemAllocHost_v2):
        return region(*plain->dptr, plain->bytesize, WG_MEMORY_HOST);
    case ID(cuMemAllocPitch_v2):
        return region(*pitched->dptr, *pitched->pPitch * pitched->Height, WG_MEMORY_DEVICE);
    case ID(cuMemHostRegister_v2):
        return registered_region(parameters);
    case ID(cuMemCreate):
        is_own_memory(*((const cuMemCreate_params *)parameters)->handle, true);
        return region(0, 0, WG_MEMORY_DEVICE);
    case ID(cuMemMap):
        return region(placed->ptr, is_own_memory(placed->handle, false) ? placed->size : 0,
                      WG_MEMORY_MAPPED);
    case ID(cuIpcOpenMemHandle_v2):
        return opened_region(*plain->dptr);
    default:
        return region(0, 0, WG_MEMORY_DEVICE);
    }
}

struct wg_spool_region wg_api_released(uint32_t id, const void *parameters)
{
    const cuMemUnmap_params *placed = parameters;
    switch (id) {
    case ID(cuMemFree_v2):
    case ASYNCHRONOUS(cuMemFreeAsync):
    case ID(cuMemFreeHost):
    case ID(cuMemHostUnregister):
    case ID(cuIpcCloseMemHandle):
        return region(((const cuMemFree_v2_params *)parameters)->dptr, 1, WG_MEMORY_DEVICE);
    case ID(cuMemUnmap):
        return region(placed->ptr, placed->size, WG_MEMORY_MAPPED);
    default:
        return region(0, 0, WG_MEMORY_DEVICE);
    }
}

static uint64_t corner(CUmemorytype type, const void *host, CUdeviceptr device, uint64_t offset)
{
    return type == CU_MEMORYTYPE_ARRAY  ? 0
           : type == CU_MEMORYTYPE_HOST ? (uintptr_t)host + offset
                                        : device + offset;
}

/* The structs of two and of three dimensions have these members in common. */
#define FIRST_PLANE(copy)                                                                          \
    (struct wg_transfer)                                                                           \
    {                                                                                              \
        corner((copy)->dstMemoryType, (copy)->dstHost, (copy)->dstDevice,                          \
               (copy)->dstY *(copy)->dstPitch + (copy)->dstXInBytes),                              \
            (copy)->dstPitch,                                                                      \
            corner((copy)->srcMemoryType, (copy)->srcHost, (copy)->srcDevice,                      \
                   (copy)->srcY *(copy)->srcPitch + (copy)->srcXInBytes),                          \
            (copy)->srcPitch, (copy)->WidthInBytes, (copy)->Height, 0, 0                           \
    }

bool wg_transfer_from_copy(const CUDA_MEMCPY3D *copy, struct wg_transfer *transfer)
{
    *transfer = FIRST_PLANE(copy);
    return copy->Depth <= 1 && !copy->srcZ && !copy->dstZ && transfer->source &&
           transfer->destination;
}

static struct wg_transfer filled(CUdeviceptr destination, size_t count, uint32_t element_bytes)
{
    return (struct wg_transfer){destination, .width_bytes = count * element_bytes, .height = 1,
                                .element_bytes = element_bytes};
}

/* The calls without a case all start with the destination, the source and the size. */
struct wg_transfer wg_api_transfer(uint32_t id, const void *parameters)
{
    const cuMemcpy_params *linear = parameters;
    const cuMemsetD32_v2_params *set = parameters;
    const CUDA_MEMCPY2D *plane = NULL;
    switch (id) {
    case SYNCHRONOUS(cuMemsetD8_v2):
    case ASYNCHRONOUS(cuMemsetD8Async):
        return filled(set->dstDevice, set->N, sizeof(uint8_t));
    case SYNCHRONOUS(cuMemsetD32_v2):
    case ASYNCHRONOUS(cuMemsetD32Async):
        return filled(set->dstDevice, set->N, sizeof(uint32_t));
    case SYNCHRONOUS(cuMemcpy2D_v2):
    case SYNCHRONOUS(cuMemcpy2DUnaligned_v2):
    case ASYNCHRONOUS(cuMemcpy2DAsync_v2):
        plane = ((const cuMemcpy2D_v2_params *)parameters)->pCopy;
        return plane ? FIRST_PLANE(plane) : (struct wg_transfer){0};
    default:
        return (struct wg_transfer){linear->dst, .source = linear->src,
                                    .width_bytes = linear->ByteCount, .height = 1};
    }
}

bool wg_api_batched_copy(const void *parameters, size_t index, struct wg_transfer *copy)
{
    /* What both versions start with. CUDA 12.2's headers have neither. */
    const struct {
        const CUdeviceptr *destinations, *sources;
        const size_t *sizes;
        size_t count;
    } *batch = parameters;
    if (index >= batch->count)
        return false;
    *copy = (struct wg_transfer){batch->destinations[index], .source = batch->sources[index],
                                 .width_bytes = batch->sizes[index], .height = 1};
    return true;
}

bool wg_api_is_upload(uint32_t id)
{
    return id == ID(cuMemcpyHtoD_v2) || id == ID(cuMemcpyHtoD_v2_ptds) ||
           id == ID(cuMemcpyHtoDAsync_v2) || id == ID(cuMemcpyHtoDAsync_v2_ptsz);
}
