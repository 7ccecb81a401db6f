#include "analyzer/accesses/walk.h"

#include <sys/param.h>

#include "base/memory.h"

enum { MAX_REQUESTS = 96 };

/* Sums over the examined requests of one site. */
struct tally {
    double requests, lanes, addresses, segments, rows;
    double starts, misaligned_starts;
    double wraps, odd_wraps;
    struct wg_votes gaps, periods, phases;
};

uint64_t wg_run_start(const struct wg_geometry *geometry, int64_t step_bytes, uint32_t warp,
                      uint32_t lane, uint64_t address)
{
    uint32_t row = geometry->block[wg_lane_axis(geometry)];
    uint32_t column = (warp * WG_LANES + lane) % row;
    if (step_bytes > 0)
        return address - (uint64_t)step_bytes * (column < lane ? column : lane);
    uint32_t to_row_end = row - 1 - column, to_warp_end = WG_LANES - 1 - lane;
    return address + (uint64_t)step_bytes * (to_row_end < to_warp_end ? to_row_end : to_warp_end);
}

static void count_start(struct tally *tally, uint64_t start)
{
    tally->starts++;
    tally->misaligned_starts += start % WG_SECTOR_BYTES != 0;
    wg_vote(&tally->phases, (int64_t)(start % WG_SECTOR_BYTES));
}

/* At the end of a column, a flat index returns to the top of the same or of a next one. A
 * multiplicative hash has a constant stride too, but returns to anywhere. */
static void count_wraps(struct tally *tally, const struct wg_lane_addresses *lanes, int64_t step)
{
    WG_EACH_LANE (lane, lanes->mask & lanes->mask << 1) {
        int64_t jump = wg_distance(lanes->lane[lane - 1], lanes->lane[lane]);
        if (step <= WG_LINE_BYTES || jump > -4 * step)
            continue;
        int64_t aside = MIN(wg_modulo(jump, step), wg_modulo(-jump, step));
        tally->wraps++;
        tally->odd_wraps +=
            aside > 2 * WG_SECTOR_BYTES && step % aside > aside / 32 && aside > step / WG_LANES;
    }
}

static void count_request(struct tally *tally, const struct wg_geometry *geometry,
                          const struct wg_trace *trace, struct wg_sampled_request sampled,
                          int64_t step_bytes)
{
    uint32_t width = trace->sites[sampled.request->site].width_bytes;
    uint32_t row = geometry->block[wg_lane_axis(geometry)], last_row = UINT32_MAX;
    struct wg_lane_addresses lanes = wg_lanes_of(trace, sampled.request);
    uint64_t sorted[WG_LANES];
    uint32_t count = wg_lanes_sort(&lanes, sorted);
    if (row >= WG_LANES)
        count_wraps(tally, &lanes, step_bytes);
    tally->requests++;
    tally->lanes += __builtin_popcount(lanes.mask);
    tally->addresses += count;
    tally->segments++;
    for (uint32_t i = 1, segment = 0; i < count; i++) {
        if (sorted[i] - sorted[i - 1] == width)
            continue;
        tally->segments++;
        wg_vote(&tally->gaps, wg_distance(sorted[i - 1], sorted[i]));
        wg_vote(&tally->periods, wg_distance(sorted[segment], sorted[i]));
        segment = i;
    }
    WG_EACH_LANE (lane, lanes.mask) {
        uint32_t lane_row = (sampled.warp->warp * WG_LANES + lane) / row;
        tally->rows += lane_row != last_row;
        last_row = lane_row;
        if (llabs(step_bytes) == width)
            count_start(tally, wg_run_start(geometry, step_bytes, sampled.warp->warp, lane,
                                            lanes.lane[lane]));
    }
    if (llabs(step_bytes) != width && count > 0)
        count_start(tally, sorted[0]);
}

static bool has_short_rows(const struct wg_geometry *geometry, const struct wg_walk *walk,
                           const struct tally *tally, uint32_t width)
{
    uint32_t row = geometry->block[0], row_bytes = row * width;
    if (row == 1)
        return llabs(wg_step_bytes(&walk->steps, WG_BLOCK_X)) == width &&
               llabs(wg_step_bytes(&walk->steps, wg_lane_axis(geometry))) > WG_SECTOR_BYTES;
    return row < WG_LANES && llabs(wg_step_bytes(&walk->steps, WG_THREAD_X)) == width &&
           (row_bytes <= WG_SECTOR_BYTES || row_bytes % WG_SECTOR_BYTES != 0) &&
           tally->segments > 1.5 * tally->requests && tally->segments >= 0.75 * tally->rows &&
           tally->segments <= 1.5 * tally->rows;
}

static enum wg_form choose_form(const struct wg_geometry *geometry, const struct wg_walk *walk,
                                const struct tally *tally, uint32_t width)
{
    int64_t step = llabs(wg_step_bytes(&walk->steps, wg_lane_axis(geometry)));
    double addresses = tally->addresses / tally->requests;
    if (addresses <= 2.05 || (addresses <= 4 && tally->lanes >= 2 * tally->addresses))
        return WG_FORM_FEW;
    if (has_short_rows(geometry, walk, tally, width))
        return WG_FORM_SHORT_ROWS;
    /* Far places in a shuffled order are a permutation, such as a reversal of bits. */
    bool is_shuffled = step == 0 && tally->addresses == tally->lanes &&
                       walk->stray_lanes > addresses / 3 &&
                       wg_votes_winner(&tally->gaps).value > WG_CHUNK_BYTES;
    if (is_shuffled || 2 * tally->odd_wraps > tally->wraps)
        return WG_FORM_SCATTERED;
    if (step > width || (walk->is_regular && tally->segments > 0.9 * tally->addresses))
        return WG_FORM_STRIDED;
    /* One stray lane is a periodic wrap, or the end of a row in a flat index. */
    if ((step == width && walk->stray_lanes <= 1.25) ||
        tally->segments <= tally->rows + 0.5 * tally->requests)
        return WG_FORM_RUN;
    if (walk->segment_bytes >= WG_SECTOR_BYTES && walk->is_regular)
        return WG_FORM_RUN;
    return walk->is_regular ? WG_FORM_CLUSTERS : WG_FORM_SCATTERED;
}

static int64_t choose_stride(const struct wg_walk *walk, const struct tally *tally, int64_t step,
                             uint32_t width)
{
    switch (walk->form) {
    case WG_FORM_STRIDED:
        return llabs(step) > width ? step : wg_votes_winner(&tally->gaps).value;
    case WG_FORM_CLUSTERS:
        return wg_votes_winner(&tally->periods).value;
    case WG_FORM_RUN:
    case WG_FORM_SHORT_ROWS:
        return step < 0 ? -(int64_t)width : width;
    default:
        return 0;
    }
}

static uint64_t find_origin(const struct wg_geometry *geometry, const struct wg_trace *trace,
                            const struct wg_request_index *by_site, size_t site,
                            const struct wg_steps *steps)
{
    const struct wg_warp *typical = by_site->typical;
    const struct wg_sampled_request *sampled =
        wg_first_request(by_site, site, typical->block, typical->warp);
    return wg_steps_constant(steps, geometry, trace,
                             sampled ? *sampled : by_site->items[by_site->starts[site]]) +
           wg_steps_offset(steps, wg_dim3_of(typical->block, geometry->grid),
                           wg_dim3_of((uint64_t)typical->warp * WG_LANES, geometry->block));
}

static int64_t fingerprint(const struct wg_trace *trace, const struct wg_request *request)
{
    uint64_t print = request->mask;
    uint64_t first = wg_request_address(trace, request, __builtin_ctz(request->mask));
    WG_EACH_LANE (lane, request->mask)
        print = print * 0x100000001b3 + wg_request_address(trace, request, lane) - first;
    return (int64_t)print;
}

/* Compares the first requests of the warps that have the same place in their blocks. */
static bool is_repeated(const struct wg_trace *trace, const struct wg_sampled_request *by_site,
                        size_t count)
{
    struct wg_votes prints = {0};
    for (size_t i = 0; i < count && prints.total < MAX_REQUESTS; i++)
        if ((i == 0 || by_site[i].warp != by_site[i - 1].warp) &&
            by_site[i].warp->warp == by_site[count / 2].warp->warp)
            wg_vote(&prints, fingerprint(trace, by_site[i].request));
    return prints.total > 1 && wg_votes_winner(&prints).share > 0.5;
}

static struct wg_walk measure(const struct wg_geometry *geometry, const struct wg_trace *trace,
                              const struct wg_request_index *by_site, size_t site)
{
    struct wg_walk walk = {.steps = wg_steps_measure(geometry, trace, by_site, site)};
    struct wg_winner lane_step = walk.steps.along[wg_lane_axis(geometry)];
    int64_t step = wg_is_steady(lane_step) ? lane_step.value : 0;
    uint32_t width = trace->sites[site].width_bytes;
    size_t count = by_site->starts[site + 1] - by_site->starts[site];
    size_t picks = count < MAX_REQUESTS ? count : MAX_REQUESTS;
    struct tally tally = {0};
    for (size_t i = 0; i < picks; i++)
        count_request(&tally, geometry, trace,
                      by_site->items[by_site->starts[site] + wg_spread(i, picks, count)], step);
    walk.segment_bytes = tally.addresses * width / tally.segments;
    walk.stray_lanes = (1 - lane_step.share) * (tally.lanes - tally.rows) / tally.requests;
    walk.is_regular = wg_votes_winner(&tally.gaps).share >= 0.75;
    walk.is_repeated = is_repeated(trace, &by_site->items[by_site->starts[site]], count);
    walk.phase = wg_votes_winner(&tally.phases);
    walk.misaligned_share = tally.misaligned_starts / tally.starts;
    walk.form = choose_form(geometry, &walk, &tally, width);
    walk.stride_bytes = choose_stride(&walk, &tally, step, width);
    walk.origin = find_origin(geometry, trace, by_site, site, &walk.steps);
    return walk;
}

struct wg_walk *wg_walks_measure(const struct wg_geometry *geometry, const struct wg_trace *trace,
                                 const struct wg_request_index *by_site)
{
    struct wg_walk *walks = wg_allocate(trace->site_count, sizeof *walks);
    for (size_t site = 0; site < trace->site_count; site++) {
        if (trace->sites[site].space == WG_SPACE_GLOBAL && trace->sites[site].width_bytes > 0 &&
            by_site->starts[site + 1] > by_site->starts[site])
            walks[site] = measure(geometry, trace, by_site, site);
    }
    return walks;
}
