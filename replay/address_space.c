#include "replay/address_space.h"

#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"
#include "collector/snapshot/arena.h"
#include "replay/gpu.h"
#include "replay/page_pool.h"
#include "replay/report.h"

/* Asked for less, or off such a boundary, the driver silently gives another address. */
enum { RESERVATION_BYTES = 32 << 20 };

static int compare_ranges(const void *left, const void *right)
{
    const struct wg_address_span *a = left, *b = right;
    return WG_COMPARE(a->begin, b->begin);
}

/* The regions, widened to whole units and joined where they then meet. */
static struct wg_address_span *cover(const struct wg_manifest *manifest, uint64_t unit,
                                     bool keeps_host_memory, size_t *count)
{
    struct wg_address_span *ranges = wg_allocate(manifest->region_count, sizeof *ranges);
    size_t found = 0;
    for (size_t i = 0; i < manifest->region_count; i++) {
        const struct wg_snapshot_region *region = &manifest->regions[i];
        if (region->kind != WG_MEMORY_VARIABLE)
            ranges[found++] = (struct wg_address_span){
                region->address / unit * unit, roundup(region->address + region->size, unit),
                keeps_host_memory && region->kind == WG_MEMORY_HOST};
    }
    qsort(ranges, found, sizeof *ranges, compare_ranges);
    *count = 0;
    for (size_t i = 0; i < found; i++) {
        struct wg_address_span *last = *count ? &ranges[*count - 1] : NULL;
        if (last && (ranges[i].begin < last->end ||
                     (ranges[i].begin == last->end && ranges[i].is_host == last->is_host)))
            last->end = MAX(last->end, ranges[i].end);
        else
            ranges[(*count)++] = ranges[i];
    }
    return ranges;
}

static bool reserve(struct wg_address_span range, struct wg_job_report *end)
{
    CUdeviceptr given = 0;
    size_t size = range.end - range.begin;
    if (!wg_job_check(end, wg_driver.cuMemAddressReserve(&given, size, 0, range.begin, 0),
                      "reserve the program's addresses"))
        return false;
    if (given == range.begin)
        return true;
    wg_driver.cuMemAddressFree(given, size);
    end->collided = end->is_last = true;
    return wg_job_fail(end, WG_REPLAY_BROKEN, "the replay could not have the program's addresses");
}

static CUresult map(struct wg_address_space *space, struct wg_address_span range)
{
    for (uint64_t at = range.begin, size; at < range.end; at += size) {
        CUmemGenericAllocationHandle piece;
        size = wg_page_pool_piece_bytes(range.end - at);
        WG_DRIVER_TRY(wg_page_pool_take(size, range.is_host, &piece));
        WG_DRIVER_TRY(wg_map_writable(at, size, piece, wg_replay_gpu.device));
        *WG_APPEND(space->mapped, space->mapped_count) =
            (struct wg_address_span){at, at + size, range.is_host};
    }
    return CUDA_SUCCESS;
}

bool wg_address_space_map(struct wg_address_space *space, const struct wg_manifest *manifest,
                          bool keeps_host_memory, struct wg_job_report *end)
{
    size_t to_reserve, to_map;
    WG_AUTO_FREE struct wg_address_span *pages =
        cover(manifest, WG_GPU_PAGE_BYTES, keeps_host_memory, &to_map);
    *space = (struct wg_address_space){.reserved =
                                           cover(manifest, RESERVATION_BYTES, false, &to_reserve)};
    for (; space->reserved_count < to_reserve; space->reserved_count++)
        if (!reserve(space->reserved[space->reserved_count], end))
            return false;
    for (size_t i = 0; i < to_map; i++)
        if (!wg_job_check(end, map(space, pages[i]), "map its memory"))
            return false;
    return true;
}

void wg_address_space_clear(struct wg_address_space *space, bool keeps_pages)
{
    for (size_t i = 0; i < space->mapped_count; i++)
        wg_driver.cuMemUnmap(space->mapped[i].begin, space->mapped[i].end - space->mapped[i].begin);
    for (size_t i = 0; i < space->reserved_count; i++)
        wg_driver.cuMemAddressFree(space->reserved[i].begin,
                                   space->reserved[i].end - space->reserved[i].begin);
    wg_page_pool_reclaim(keeps_pages);
    free(space->reserved);
    free(space->mapped);
    *space = (struct wg_address_space){0};
}
