#include "replay/stage.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "replay/gpu.h"
#include "replay/modules.h"
#include "replay/report.h"

static struct wg_digester digester;

static CUresult raise_limit(CUlimit limit, size_t wanted)
{
    size_t now = 0;
    wg_driver.cuCtxGetLimit(&now, limit);
    return wanted > now ? wg_cuda.cuCtxSetLimit(limit, wanted) : CUDA_SUCCESS;
}

static CUresult place_regions(struct wg_stage *stage)
{
    const struct wg_manifest *manifest = &stage->manifest;
    for (size_t i = 0; i < manifest->region_count; i++) {
        const struct wg_snapshot_region *region = &manifest->regions[i];
        CUdeviceptr address = region->address;
        size_t size = region->size;
        if (region->kind == WG_MEMORY_VARIABLE)
            WG_DRIVER_TRY(wg_driver.cuModuleGetGlobal(&address, &size,
                                                      stage->modules[region->module],
                                                      wg_manifest_at(manifest, region->name)));
        if (size != region->size)
            return CUDA_ERROR_INVALID_IMAGE;
        stage->addresses[i] = address;
        wg_digests_cover(stage->digests + region->first_chunk, address, size);
    }
    return CUDA_SUCCESS;
}

static CUresult open_contents(struct wg_stage *stage, int file)
{
    uint64_t size = stage->manifest.head->arena_bytes;
    struct stat status;
    if (size) {
        WG_DRIVER_TRY(wg_arena_import(&stage->arena, wg_replay_gpu.device, file, size));
    } else if (fstat(file, &status) == 0 && status.st_size > 0) {
        void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, file, 0);
        stage->store = bytes == MAP_FAILED ? NULL : bytes;
        size = stage->store_bytes = stage->store ? status.st_size : 0;
    }
    for (size_t i = 0; i < stage->manifest.chunk_count; i++) {
        uint64_t offset = stage->manifest.chunks[i].offset;
        if (offset > size || stage->digests[i].size > size - offset)
            return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

static bool is_spoiled(const struct wg_stage *stage, size_t chunk, bool are_all)
{
    return are_all || stage->digests[chunk].value != stage->manifest.chunks[chunk].before;
}

/* A stretch of equal chunks, such as zeros, is filled from its own start, in steps that double.
 * Returns how many chunks from `first` can be copied from as many just before them. */
static size_t count_repeats(const struct wg_snapshot_chunk *chunks, size_t begin, size_t first,
                            size_t end)
{
    size_t count = 0;
    while (first + count < end && first - count > begin &&
           chunks[first + count].offset == chunks[first].offset &&
           chunks[first - count - 1].offset == chunks[first].offset)
        count++;
    return count;
}

/* Copies that continue each other are made as one, but only within a region: the driver refuses one
 * that spans two allocations. */
static CUresult load_region(struct wg_stage *stage, const struct wg_snapshot_region *region,
                            bool are_all)
{
    const struct wg_snapshot_chunk *chunks = stage->manifest.chunks;
    size_t end = region->first_chunk + wg_chunks_in(region->size);
    for (size_t first = region->first_chunk, next; first < end; first = next) {
        uint64_t to = stage->digests[first].address, offset = chunks[first].offset, size = 0;
        size_t repeats = are_all ? count_repeats(chunks, region->first_chunk, first, end) : 0;
        for (next = first; !repeats && next < end && is_spoiled(stage, next, are_all) &&
                           chunks[next].offset == offset + size;
             next++)
            size += stage->digests[next].size;
        next += repeats ? repeats : size == 0;
        if (repeats)
            WG_DRIVER_TRY(wg_driver.cuMemcpyAsync(to, to - repeats * WG_SNAPSHOT_CHUNK_BYTES,
                                                  repeats * WG_SNAPSHOT_CHUNK_BYTES, NULL));
        else if (size > 0 && stage->store)
            WG_DRIVER_TRY(wg_cuda.cuMemcpyHtoD(to, stage->store + offset, size));
        else if (size > 0)
            WG_DRIVER_TRY(wg_driver.cuMemcpyAsync(to, stage->arena.address + offset, size, NULL));
    }
    return CUDA_SUCCESS;
}

static CUresult load(struct wg_stage *stage, bool are_all)
{
    for (size_t i = 0; i < stage->manifest.region_count; i++)
        WG_DRIVER_TRY(load_region(stage, &stage->manifest.regions[i], are_all));
    stage->has_run = false;
    return wg_driver.cuCtxSynchronize();
}

/* The program's addresses are taken first, before the driver gives them to anything else. */
bool wg_stage_open(struct wg_stage *stage, struct wg_attached files, bool keeps_host_memory,
                   struct wg_job_report *end)
{
    *stage = (struct wg_stage){0};
    const struct wg_manifest *manifest = &stage->manifest;
    if (!wg_manifest_open(files.manifest, &stage->manifest))
        return wg_job_fail(end, WG_REPLAY_BROKEN, "its snapshot was damaged");
    stage->modules = wg_allocate(manifest->module_count, sizeof(CUmodule));
    stage->addresses = wg_allocate(manifest->region_count, sizeof *stage->addresses);
    stage->digests = wg_allocate(manifest->chunk_count, sizeof *stage->digests);
    raise_limit(CU_LIMIT_MALLOC_HEAP_SIZE, manifest->head->heap_bytes);
    return wg_address_space_map(&stage->space, manifest, keeps_host_memory, end) &&
           wg_job_check(end, raise_limit(CU_LIMIT_STACK_SIZE, manifest->head->stack_bytes),
                        "give it its stack") &&
           wg_job_check(end, wg_modules_load(manifest, stage->modules), "load its module") &&
           wg_job_check(end, place_regions(stage), "find its module's variables") &&
           wg_job_check(end, open_contents(stage, files.contents), "read its snapshot") &&
           wg_job_check(end, load(stage, true), "copy its memory");
}

void wg_stage_close(struct wg_stage *stage)
{
    wg_arena_destroy(&stage->arena);
    wg_address_space_clear(&stage->space,
                           stage->manifest.head && stage->manifest.head->may_keep_memory);
    wg_modules_trim();
    if (stage->store)
        munmap((void *)stage->store, stage->store_bytes);
    wg_manifest_close(&stage->manifest);
    free(stage->modules);
    free(stage->addresses);
    free(stage->digests);
}

CUresult wg_stage_digest(struct wg_stage *stage)
{
    return wg_digester_run(&digester, stage->digests, stage->manifest.chunk_count);
}

CUresult wg_stage_restore(struct wg_stage *stage)
{
    if (!stage->has_run)
        return CUDA_SUCCESS;
    WG_DRIVER_TRY(wg_stage_digest(stage));
    return load(stage, false);
}

uint64_t wg_stage_address(const struct wg_stage *stage, uint64_t address)
{
    for (size_t i = 0; i < stage->manifest.region_count; i++) {
        const struct wg_snapshot_region *region = &stage->manifest.regions[i];
        if (region->kind == WG_MEMORY_VARIABLE && address - region->address < region->size)
            return address - region->address + stage->addresses[i];
    }
    return address;
}
