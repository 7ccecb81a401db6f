#include "replay/page_pool.h"

#include "base/memory.h"
#include "collector/snapshot/arena.h"
#include "replay/gpu.h"

enum { LARGEST_PIECE_BYTES = 1 << 30, FREE_PER_KEPT = 4 };

static struct piece {
    CUmemGenericAllocationHandle memory;
    uint64_t bytes;
    bool is_host, is_taken;
} * pieces;
static size_t piece_count;
static uint64_t pooled_bytes;

uint64_t wg_page_pool_piece_bytes(uint64_t bytes)
{
    uint64_t size = LARGEST_PIECE_BYTES;
    while (size > bytes && size > WG_GPU_PAGE_BYTES)
        size /= 2;
    return size;
}

/* Returns how many bytes that gave back. */
static uint64_t free_unused(void)
{
    uint64_t before = pooled_bytes;
    size_t kept = 0;
    for (size_t i = 0; i < piece_count; i++) {
        if (pieces[i].is_taken) {
            pieces[kept++] = pieces[i];
        } else {
            wg_driver.cuMemRelease(pieces[i].memory);
            pooled_bytes -= pieces[i].bytes;
        }
    }
    piece_count = kept;
    return before - pooled_bytes;
}

CUresult wg_pages_create(uint64_t bytes, bool is_host, CUmemGenericAllocationHandle *memory)
{
    CUmemAllocationProp kind = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {CU_MEM_LOCATION_TYPE_DEVICE, .id = wg_replay_gpu.device}};
    if (is_host)
        kind.location = (CUmemLocation){CU_MEM_LOCATION_TYPE_HOST_NUMA, .id = 0};
    return wg_driver.cuMemCreate(memory, bytes, &kind, 0);
}

CUresult wg_page_pool_take(uint64_t piece_bytes, bool is_host, CUmemGenericAllocationHandle *memory)
{
    for (struct piece *piece = pieces; piece < pieces + piece_count; piece++) {
        if (!piece->is_taken && piece->bytes == piece_bytes && piece->is_host == is_host) {
            piece->is_taken = true;
            *memory = piece->memory;
            return CUDA_SUCCESS;
        }
    }
    if (wg_pages_create(piece_bytes, is_host, memory)) {
        free_unused();
        WG_DRIVER_TRY(wg_pages_create(piece_bytes, is_host, memory));
    }
    *WG_APPEND(pieces, piece_count) = (struct piece){*memory, piece_bytes, is_host, true};
    pooled_bytes += piece_bytes;
    return CUDA_SUCCESS;
}

void wg_page_pool_reclaim(bool keeps)
{
    size_t free_bytes = 0, total_bytes;
    for (size_t i = 0; i < piece_count; i++)
        pieces[i].is_taken = false;
    if (piece_count > 0 && (!keeps || wg_driver.cuMemGetInfo(&free_bytes, &total_bytes) ||
                            pooled_bytes > free_bytes / FREE_PER_KEPT))
        wg_await_wiping(free_unused());
}
