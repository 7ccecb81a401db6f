#include "replay/input_copy.h"

#include <sys/param.h>

#include "base/map.h"
#include "base/memory.h"
#include "replay/gpu.h"
#include "replay/page_pool.h"

/* Larger than a page, as each takes a call to map. */
enum { PIECE_BYTES = 32 << 20, PIECE_CHUNKS = PIECE_BYTES / WG_SNAPSHOT_CHUNK_BYTES };

struct builder {
    struct wg_input_copy *copy;
    struct wg_map *by_contents; /* The memory of each piece so far, which this holds on to. */
    uint64_t device_bytes, host_bytes; /* That may still be taken. */
};

static CUresult create(struct builder *builder, size_t size, CUmemGenericAllocationHandle *memory)
{
    bool is_host = size > builder->device_bytes;
    uint64_t *left = is_host ? &builder->host_bytes : &builder->device_bytes;
    if (size > *left)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *left -= size;
    return wg_pages_create(size, is_host, memory);
}

static CUresult add_piece(struct builder *builder, const struct wg_digest *chunks, uint64_t bytes,
                          CUdeviceptr at)
{
    uint64_t key = bytes, size = roundup(bytes, WG_GPU_PAGE_BYTES);
    for (size_t i = 0; i < wg_chunks_in(bytes); i++)
        key = wg_digest_word(key ^ chunks[i].value, i);
    CUmemGenericAllocationHandle memory = (uintptr_t)wg_map_find(builder->by_contents, key);
    bool is_new = memory == 0;
    if (is_new) {
        WG_DRIVER_TRY(create(builder, size, &memory));
        wg_map_add(&builder->by_contents, key, (void *)(uintptr_t)memory);
    }
    WG_DRIVER_TRY(wg_map_writable(at, size, memory, wg_replay_gpu.device));
    *WG_APPEND(builder->copy->mapped, builder->copy->mapped_count) =
        (struct wg_address_span){at, at + size, false};
    return is_new ? wg_driver.cuMemcpyAsync(at, chunks->address, bytes, NULL) : CUDA_SUCCESS;
}

static uint64_t copied_bytes(const struct wg_snapshot_region *region)
{
    return region->kind == WG_MEMORY_VARIABLE ? 0 : region->size;
}

static CUresult add_regions(struct builder *builder, const struct wg_stage *stage)
{
    CUdeviceptr next = builder->copy->base;
    for (size_t i = 0; i < stage->manifest.region_count; i++) {
        const struct wg_snapshot_region *region = &stage->manifest.regions[i];
        const struct wg_digest *chunks = &stage->digests[region->first_chunk];
        builder->copy->addresses[i] = next;
        for (uint64_t at = 0; at < copied_bytes(region); at += PIECE_BYTES)
            WG_DRIVER_TRY(add_piece(builder, chunks + at / PIECE_BYTES * PIECE_CHUNKS,
                                    MIN(PIECE_BYTES, region->size - at), next + at));
        next += roundup(copied_bytes(region), WG_GPU_PAGE_BYTES);
    }
    return wg_driver.cuCtxSynchronize();
}

static void release(void *memory)
{
    wg_driver.cuMemRelease((uintptr_t)memory);
}

CUresult wg_input_copy_make(struct wg_input_copy *copy, struct wg_stage *stage, uint64_t host_bytes)
{
    size_t free_bytes, total_bytes;
    *copy = (struct wg_input_copy){
        .size = WG_GPU_PAGE_BYTES,
        .addresses = wg_allocate(stage->manifest.region_count, sizeof *copy->addresses)};
    for (size_t i = 0; i < stage->manifest.region_count; i++)
        copy->size += roundup(copied_bytes(&stage->manifest.regions[i]), WG_GPU_PAGE_BYTES);
    WG_DRIVER_TRY(wg_stage_digest(stage));
    WG_DRIVER_TRY(wg_driver.cuMemGetInfo(&free_bytes, &total_bytes));
    WG_DRIVER_TRY(wg_driver.cuMemAddressReserve(&copy->base, copy->size, 0, 0, 0));
    /* The trials need room too, for arrays in their new layouts. */
    struct builder builder = {copy, NULL, free_bytes / 2, host_bytes};
    CUresult result = add_regions(&builder, stage);
    wg_map_clear(&builder.by_contents, release); /* The mappings keep it. */
    return result;
}

void wg_input_copy_clear(struct wg_input_copy *copy)
{
    for (size_t i = 0; i < copy->mapped_count; i++)
        wg_driver.cuMemUnmap(copy->mapped[i].begin, copy->mapped[i].end - copy->mapped[i].begin);
    if (copy->base)
        wg_driver.cuMemAddressFree(copy->base, copy->size);
    free(copy->addresses);
    free(copy->mapped);
    *copy = (struct wg_input_copy){0};
}
