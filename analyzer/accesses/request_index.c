#include "analyzer/accesses/request_index.h"

#include "analyzer/accesses/lanes.h"
#include "base/compare.h"
#include "base/memory.h"
#include "base/mix.h"

static int compare_warp_ids(const struct wg_warp *warp, uint64_t block, uint32_t index)
{
    if (warp->block != block)
        return warp->block < block ? -1 : 1;
    return WG_COMPARE(warp->warp, index);
}

static int compare_warps(const void *left, const void *right)
{
    const struct wg_warp *other = *(const struct wg_warp *const *)right;
    return compare_warp_ids(*(const struct wg_warp *const *)left, other->block, other->warp);
}

static void sort_warps(struct wg_request_index *by_site, const struct wg_trace *trace)
{
    const struct wg_warp **warps = wg_allocate(trace->warp_count, sizeof(const struct wg_warp *));
    for (size_t i = 0; i < trace->warp_count; i++)
        warps[i] = &trace->warps[i];
    qsort(warps, trace->warp_count, sizeof(const struct wg_warp *), compare_warps);
    size_t count = 0, requests = 0;
    for (size_t i = 0; i < trace->warp_count; i++) {
        bool is_repeat = count > 0 && compare_warps(&warps[count - 1], &warps[i]) == 0;
        if (is_repeat || warps[i]->request_count == 0 ||
            requests + warps[i]->request_count > trace->request_count)
            continue;
        requests += warps[i]->request_count;
        warps[count++] = warps[i];
    }
    by_site->warps = warps;
    by_site->warp_count = count;
}

/* How many threads lie between the warp and the nearest face of the grid, up to a few. */
static int64_t depth_inside(const struct wg_geometry *geometry, const struct wg_warp *warp)
{
    enum { ENOUGH = 8 };
    struct wg_dim3 block = wg_dim3_of(warp->block, geometry->grid);
    struct wg_dim3 thread = wg_dim3_of((uint64_t)warp->warp * WG_LANES, geometry->block);
    int64_t depth = 0;
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        int64_t before = block.at[d] * geometry->block[d] + thread.at[d];
        int64_t after =
            (int64_t)geometry->grid[d] * geometry->block[d] - before - (d ? 1 : WG_LANES);
        int64_t nearest = before < after ? before : after;
        depth += nearest < ENOUGH ? nearest : ENOUGH;
    }
    return depth;
}

static int compare_counts(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return WG_COMPARE(a, b);
}

static const struct wg_warp *find_typical(const struct wg_request_index *by_site,
                                          const struct wg_geometry *geometry,
                                          const struct wg_trace *trace)
{
    size_t count = by_site->warp_count;
    WG_AUTO_FREE uint64_t *lanes = wg_allocate(count, sizeof *lanes);
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < by_site->warps[i]->request_count; k++)
            lanes[i] +=
                __builtin_popcount(trace->requests[by_site->warps[i]->first_request + k].mask);
    WG_AUTO_FREE uint64_t *sorted = wg_duplicate(lanes, count, sizeof *lanes);
    qsort(sorted, count, sizeof *sorted, compare_counts);
    const struct wg_warp *typical = NULL;
    for (size_t i = 0; i < count; i++) {
        /* Above the median, since many warps of a small grid are at its edge and partly idle. */
        if (lanes[i] == sorted[count * 2 / 3] &&
            (!typical ||
             depth_inside(geometry, by_site->warps[i]) > depth_inside(geometry, typical)))
            typical = by_site->warps[i];
    }
    return typical;
}

struct wg_request_index wg_request_index_create(const struct wg_geometry *geometry,
                                                const struct wg_trace *trace)
{
    struct wg_request_index by_site = {
        .items = wg_allocate(trace->request_count, sizeof *by_site.items),
        .starts = wg_allocate(trace->site_count + 2, sizeof *by_site.starts),
    };
    sort_warps(&by_site, trace);
    by_site.typical = find_typical(&by_site, geometry, trace);
    for (size_t i = 0; i < by_site.warp_count; i++)
        for (uint32_t k = 0; k < by_site.warps[i]->request_count; k++)
            by_site.starts[trace->requests[by_site.warps[i]->first_request + k].site + 2]++;
    for (size_t site = 0; site < trace->site_count; site++)
        by_site.starts[site + 2] += by_site.starts[site + 1];
    for (size_t i = 0; i < by_site.warp_count; i++) {
        const struct wg_warp *warp = by_site.warps[i];
        for (uint32_t k = 0; k < warp->request_count; k++) {
            const struct wg_request *request = &trace->requests[warp->first_request + k];
            by_site.items[by_site.starts[request->site + 1]++] =
                (struct wg_sampled_request){warp, request};
        }
    }
    return by_site;
}

void wg_request_index_clear(struct wg_request_index *by_site)
{
    free(by_site->warps);
    free(by_site->items);
    free(by_site->starts);
    *by_site = (struct wg_request_index){0};
}

const struct wg_sampled_request *wg_first_request(const struct wg_request_index *by_site,
                                                  size_t site, uint64_t block, uint32_t warp)
{
    size_t low = by_site->starts[site], end = by_site->starts[site + 1], high = end;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_warp_ids(by_site->items[middle].warp, block, warp) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_found = low < end && compare_warp_ids(by_site->items[low].warp, block, warp) == 0;
    return is_found ? &by_site->items[low] : NULL;
}

size_t wg_spread(size_t i, size_t picks, size_t count)
{
    size_t first = i * count / picks, next = (i + 1) * count / picks;
    return first + (wg_mix32((uint32_t)i + 1) >> 8) % (next - first);
}
