#include "collector/spool/warp_sample.h"

#include <string.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/map.h"
#include "base/memory.h"

enum { LIST_BUDGET = 1500, SHORTEST_CAP = 8, FEW_LATE_EXAMPLES = 4 };

struct sample {
    const struct wg_sampled_block *blocks;
    size_t block_count, site_count;
    const uint32_t *warp_totals;
    uint32_t warps_per_block;
    struct wg_raw_request *requests; /* By warp and order, with sites in place of slots. */
    size_t *warp_starts;             /* In `requests`; one more than there are warps. */
    struct wg_lane_offsets *lists;   /* All distinct ones. */
    size_t list_count;
};

/* How much of the sample is kept. */
struct extent {
    uint32_t runs, waves, request_cap, late_examples;
};

static uint64_t hash_offsets(const struct wg_lane_offsets *offsets)
{
    uint64_t hash = 0;
    for (int lane = 0; lane < WG_LANES; lane++) {
        hash = (hash ^ (uint64_t)offsets->lane[lane]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}

/* The patch finds a stride only between adjacent lanes. */
static bool make_affine(struct wg_raw_request *request, const struct wg_lane_offsets *offsets)
{
    int first = __builtin_ctz(request->mask);
    uint32_t others = request->mask & (request->mask - 1);
    int second = others ? __builtin_ctz(others) : first;
    uint64_t stride = second > first ? offsets->lane[second] / (second - first) : 0;
    for (int lane = first; lane < WG_LANES; lane++)
        if (request->mask >> lane & 1 && (uint64_t)offsets->lane[lane] != (lane - first) * stride)
            return false;
    request->base -= first * stride;
    request->stride = (int64_t)stride;
    request->list = WG_AFFINE;
    return true;
}

static void share_list(struct sample *sample, struct wg_map **known, struct wg_raw_request *request,
                       struct wg_lane_offsets offsets)
{
    for (int lane = 0; lane < WG_LANES; lane++)
        offsets.lane[lane] = request->mask >> lane & 1 ? offsets.lane[lane] : 0;
    if (make_affine(request, &offsets))
        return;
    uint64_t key = hash_offsets(&offsets);
    uintptr_t row = (uintptr_t)wg_map_find(*known, key);
    if (row && memcmp(&sample->lists[row - 1], &offsets, sizeof offsets) == 0) {
        request->list = row - 1;
        return;
    }
    request->list = sample->list_count;
    sample->lists[sample->list_count++] = offsets;
    if (!row)
        wg_map_add(known, key, (void *)sample->list_count);
}

static int compare_requests(const void *left, const void *right)
{
    const struct wg_raw_request *a = left, *b = right;
    return a->warp != b->warp ? a->warp - b->warp : WG_COMPARE(a->order, b->order);
}

static void load_requests(struct sample *sample, const struct wg_raw_trace *raw,
                          const uint32_t *site_of_slot)
{
    size_t count = WG_SPAN_COUNT(raw->requests, struct wg_raw_request), kept = 0;
    size_t warps = sample->block_count * sample->warps_per_block;
    const struct wg_lane_offsets *lists = (const void *)raw->lists.bytes;
    struct wg_map *known = NULL;
    sample->requests = wg_duplicate(raw->requests.bytes, count, sizeof *sample->requests);
    sample->lists = wg_allocate(count, sizeof *sample->lists);
    sample->warp_starts = wg_allocate(warps + 1, sizeof *sample->warp_starts);
    for (size_t i = 0; i < count; i++) {
        struct wg_raw_request request = sample->requests[i];
        uint32_t site = site_of_slot[request.slot % WG_MAX_SITE_SLOTS];
        bool has_list = request.list != WG_AFFINE;
        if (site == WG_NO_SITE || request.warp >= warps || request.mask == 0 ||
            (has_list && request.list >= WG_SPAN_COUNT(raw->lists, struct wg_lane_offsets)))
            continue;
        if (has_list)
            share_list(sample, &known, &request, lists[request.list]);
        request.slot = site;
        sample->requests[kept++] = request;
        sample->warp_starts[request.warp + 1]++;
    }
    wg_map_clear(&known, NULL);
    qsort(sample->requests, kept, sizeof *sample->requests, compare_requests);
    for (size_t warp = 0; warp < warps; warp++)
        sample->warp_starts[warp + 1] += sample->warp_starts[warp];
}

struct selection {
    const struct sample *sample;
    struct extent extent;
    struct wg_trace *trace;
    uint32_t *late_counts; /* By site. */
    uint32_t *list_rows;   /* One more than the trace's row, by the sample's. */
    uint64_t wanted;       /* Requests that the runs would have, were only request_cap the limit. */
};

static void select_request(struct selection *selection, const struct wg_raw_request *raw)
{
    struct wg_trace *trace = selection->trace;
    uint32_t *row = raw->list == WG_AFFINE ? NULL : &selection->list_rows[raw->list];
    if (row && *row == 0) {
        *WG_APPEND(trace->lists, trace->list_count) = selection->sample->lists[raw->list];
        *row = trace->list_count;
    }
    *WG_APPEND(trace->requests, trace->request_count) = (struct wg_request){
        raw->base, raw->stride, row ? *row - 1 : WG_AFFINE, raw->mask, raw->slot, raw->order};
}

static void select_warp(struct selection *selection, size_t index, uint32_t run)
{
    const struct sample *sample = selection->sample;
    const struct wg_sampled_block *block = &sample->blocks[index / sample->warps_per_block];
    struct wg_trace *trace = selection->trace;
    uint32_t cap = MIN(block->request_cap, selection->extent.request_cap);
    uint32_t total = sample->warp_totals[index], first = trace->request_count;
    if (run == WG_NEIGHBOUR_RUN)
        cap = MIN(cap, WG_NEIGHBOUR_CAP);
    else
        selection->wanted += MIN(total, selection->extent.request_cap);
    for (size_t i = sample->warp_starts[index]; i < sample->warp_starts[index + 1]; i++) {
        const struct wg_raw_request *request = &sample->requests[i];
        if (request->order < cap ||
            selection->late_counts[request->slot]++ < selection->extent.late_examples)
            select_request(selection, request);
    }
    *WG_APPEND(trace->warps, trace->warp_count) =
        (struct wg_warp){block->block, index % sample->warps_per_block, run,
                         first,        trace->request_count - first,    total};
}

struct placed_block {
    uint64_t block;
    uint32_t run, index;
};

static int compare_placed(const void *left, const void *right)
{
    const struct placed_block *a = left, *b = right;
    if (a->run != b->run)
        return a->run < b->run ? -1 : 1;
    return WG_COMPARE(a->block, b->block);
}

/* Returns the number of requests wanted. */
static uint64_t select_extent(const struct sample *sample, struct extent extent,
                              struct wg_trace *trace)
{
    struct placed_block placed[WG_MAX_SAMPLED_BLOCKS];
    size_t count = 0;
    for (uint32_t i = 0; i < sample->block_count; i++) {
        const struct wg_sampled_block *block = &sample->blocks[i];
        bool is_in_run = block->run < extent.runs && block->wave < extent.waves;
        if (is_in_run || block->is_neighbour)
            placed[count++] =
                (struct placed_block){block->block, is_in_run ? block->run : WG_NEIGHBOUR_RUN, i};
    }
    qsort(placed, count, sizeof *placed, compare_placed);
    WG_AUTO_FREE uint32_t *late_counts = wg_allocate(sample->site_count, sizeof *late_counts);
    WG_AUTO_FREE uint32_t *list_rows = wg_allocate(sample->list_count, sizeof *list_rows);
    struct selection selection = {sample, extent, trace, late_counts, list_rows, 0};
    trace->warp_count = trace->request_count = trace->list_count = 0;
    for (size_t i = 0; i < count; i++)
        for (uint32_t warp = 0; warp < sample->warps_per_block; warp++)
            select_warp(&selection, placed[i].index * sample->warps_per_block + warp,
                        placed[i].run);
    return selection.wanted;
}

/* Whole runs go first, then the second wave; only irregular warps are cut shorter than their cap.
 */
static bool shrink(struct extent *extent, bool has_too_many_lists)
{
    if (extent->runs > 1) {
        extent->runs--;
    } else if (extent->waves > 1) {
        extent->waves--;
    } else if (has_too_many_lists && extent->request_cap > SHORTEST_CAP) {
        extent->request_cap = MAX(extent->request_cap * 3 / 4, SHORTEST_CAP);
        extent->late_examples = FEW_LATE_EXAMPLES;
    } else {
        return false;
    }
    return true;
}

void wg_warp_sample_assemble(const struct wg_raw_trace *raw, const uint32_t *site_of_slot,
                             struct wg_trace *trace)
{
    struct sample sample = {
        .blocks = (const void *)raw->blocks.bytes,
        .block_count = WG_SPAN_COUNT(raw->blocks, struct wg_sampled_block),
        .site_count = trace->site_count,
        .warp_totals = (const void *)raw->warp_totals.bytes,
        .warps_per_block = raw->head->warps_per_block,
    };
    load_requests(&sample, raw, site_of_slot);
    struct extent extent = {WG_RUNS, 2, MIN(raw->head->request_cap, UINT16_MAX), WG_LATE_EXAMPLES};
    for (bool fits = false; !fits;) {
        bool is_long = select_extent(&sample, extent, trace) > WG_REQUEST_BUDGET;
        bool is_irregular = trace->list_count > LIST_BUDGET;
        fits = !(is_long || is_irregular) || !shrink(&extent, is_irregular);
    }
    free(sample.requests);
    free(sample.warp_starts);
    free(sample.lists);
}
