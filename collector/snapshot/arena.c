#include "collector/snapshot/arena.h"

#include <sys/param.h>
#include <unistd.h>

void wg_await_wiping(uint64_t bytes)
{
    enum { BYTES_PER_US = 350000 }; /* It took 450 GB/s from an H100's kernels. */
    if (bytes > 0)
        usleep(bytes / BYTES_PER_US);
}

CUresult wg_map_writable(CUdeviceptr address, size_t size, CUmemGenericAllocationHandle memory,
                         int device)
{
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, .id = device},
                              CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    WG_DRIVER_TRY(wg_driver.cuMemMap(address, size, 0, memory, 0));
    CUresult result = wg_driver.cuMemSetAccess(address, size, &access, 1);
    if (result)
        wg_driver.cuMemUnmap(address, size);
    return result;
}

static CUresult map(struct wg_arena *arena, int device)
{
    WG_DRIVER_TRY(wg_driver.cuMemAddressReserve(&arena->address, arena->size, 0, 0, 0));
    WG_DRIVER_TRY(wg_map_writable(arena->address, arena->size, arena->memory, device));
    arena->is_mapped = true;
    return CUDA_SUCCESS;
}

CUresult wg_arena_create(struct wg_arena *arena, int device, size_t size)
{
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                .location = {CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
    *arena = (struct wg_arena){.size = roundup(MAX(size, 1), WG_GPU_PAGE_BYTES)};
    WG_DRIVER_TRY(wg_driver.cuMemCreate(&arena->memory, arena->size, &kind, 0));
    return map(arena, device);
}

CUresult wg_arena_import(struct wg_arena *arena, int device, int file, size_t size)
{
    *arena = (struct wg_arena){.size = size};
    WG_DRIVER_TRY(wg_driver.cuMemImportFromShareableHandle(
        &arena->memory, (void *)(intptr_t)file, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
    return map(arena, device);
}

int wg_arena_export(const struct wg_arena *arena)
{
    int file = -1;
    wg_driver.cuMemExportToShareableHandle(&file, arena->memory,
                                           CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
    return file;
}

void wg_arena_destroy(struct wg_arena *arena)
{
    if (arena->is_mapped)
        wg_driver.cuMemUnmap(arena->address, arena->size);
    if (arena->address)
        wg_driver.cuMemAddressFree(arena->address, arena->size);
    if (arena->memory)
        wg_driver.cuMemRelease(arena->memory);
    *arena = (struct wg_arena){0};
}
