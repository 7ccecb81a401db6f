#include "collector/snapshot/digest.h"

#include <string.h>
#include <sys/param.h>

#include "collector/snapshot/manifest.h"

enum { TABLE_LENGTH = 16384 };

extern const char wg_digest_fatbin[];

static CUresult load(struct wg_digester *digester)
{
    if (!digester->module)
        WG_DRIVER_TRY(wg_driver.cuModuleLoadData(&digester->module, wg_digest_fatbin));
    if (!digester->kernel)
        WG_DRIVER_TRY(
            wg_driver.cuModuleGetFunction(&digester->kernel, digester->module, WG_DIGEST_KERNEL));
    if (!digester->table)
        WG_DRIVER_TRY(wg_driver.cuMemHostAlloc((void **)&digester->table,
                                               TABLE_LENGTH * sizeof *digester->table,
                                               CU_MEMHOSTALLOC_DEVICEMAP));
    return CUDA_SUCCESS;
}

CUresult wg_digester_run(struct wg_digester *digester, struct wg_digest *digests, size_t count)
{
    WG_DRIVER_TRY(load(digester));
    for (size_t first = 0; first < count; first += TABLE_LENGTH) {
        size_t length = MIN(count - first, TABLE_LENGTH);
        memcpy(digester->table, digests + first, length * sizeof *digests);
        WG_DRIVER_TRY(wg_driver.cuLaunchKernel(digester->kernel, length, 1, 1, WG_DIGEST_THREADS, 1,
                                               1, 0, NULL, (void *[]){&digester->table}, NULL));
        WG_DRIVER_TRY(wg_driver.cuCtxSynchronize());
        memcpy(digests + first, digester->table, length * sizeof *digests);
    }
    return CUDA_SUCCESS;
}

void wg_digester_unload(struct wg_digester *digester)
{
    if (digester->module)
        wg_driver.cuModuleUnload(digester->module);
    if (digester->table)
        wg_driver.cuMemFreeHost(digester->table);
    *digester = (struct wg_digester){0};
}

struct wg_digest *wg_digests_cover(struct wg_digest *digests, uint64_t address, uint64_t size)
{
    for (uint64_t at = 0; at < size; at += WG_SNAPSHOT_CHUNK_BYTES)
        *digests++ = (struct wg_digest){address + at, MIN(size - at, WG_SNAPSHOT_CHUNK_BYTES), 0};
    return digests;
}
