#include "base/memory.h"
#include "db/columns.h"
#include "db/limits.h"
#include "db/packing.h"

enum column {
    HEAD,
    SITES,
    WARPS,
    REQUEST_SITE,
    REQUEST_ORDER,
    REQUEST_MASK,
    REQUEST_LIST,
    REQUEST_STRIDE,
    REQUEST_BASE,
    LISTS,
    ACCESS_LINE,
    ACCESS_SITE,
    ACCESS_BLOCK,
    ACCESS_ORDER,
    ACCESS_WORDS,
    ACCESS_THREAD,
};

enum { WIDEST_ACCESS_BYTES = 32, HIGHEST_SAMPLE_LEVEL = 32 };

struct traced {
    struct wg_trace *trace;
    const struct wg_geometry *geometry;
};

static bool is_sound_site(const struct wg_site *site)
{
    bool is_barrier = site->access == WG_ACCESS_BARRIER;
    return site->space <= WG_SPACE_NONE && site->access <= WG_ACCESS_BARRIER &&
           is_barrier == (site->space == WG_SPACE_NONE) && (is_barrier || site->width_bytes > 0) &&
           site->width_bytes <= WIDEST_ACCESS_BYTES && site->requests > 0 &&
           site->lowest_address <= site->highest_address;
}

static void describe_sites(struct wg_columns *columns, struct wg_trace *trace)
{
    struct wg_site last = {0};
    for (size_t i = 0; i < trace->site_count; last = trace->sites[i++]) {
        struct wg_site *site = &trace->sites[i];
        WG_VALUE(columns, SITES, site->offset, last.offset);
        WG_VALUE(columns, SITES, site->space, 0);
        WG_VALUE(columns, SITES, site->access, 0);
        WG_VALUE(columns, SITES, site->width_bytes, 0);
        WG_VALUE(columns, SITES, site->requests, last.requests);
        WG_VALUE(columns, SITES, site->lanes, last.lanes);
        WG_VALUE(columns, SITES, site->sectors, last.sectors);
        WG_VALUE(columns, SITES, site->ideal_sectors, last.ideal_sectors);
        WG_VALUE(columns, SITES, site->lines, last.lines);
        WG_VALUE(columns, SITES, site->lowest_address, last.lowest_address);
        WG_VALUE(columns, SITES, site->highest_address, site->lowest_address);
        wg_columns_require(columns, is_sound_site(site) && (i == 0 || site->offset >= last.offset),
                           "an instruction makes no sense");
    }
}

static void describe_warps(struct wg_columns *columns, const struct traced *traced)
{
    struct wg_trace *trace = traced->trace;
    struct wg_warp last = {0};
    uint64_t requests = 0;
    for (size_t i = 0; i < trace->warp_count; last = trace->warps[i++]) {
        struct wg_warp *warp = &trace->warps[i];
        WG_VALUE(columns, WARPS, warp->block, last.block);
        WG_VALUE(columns, WARPS, warp->warp, last.warp);
        WG_VALUE(columns, WARPS, warp->run, last.run);
        WG_VALUE(columns, WARPS, warp->request_count, last.request_count);
        WG_VALUE(columns, WARPS, warp->total_requests, last.total_requests);
        warp->first_request = requests;
        requests += warp->request_count;
        wg_columns_require(columns,
                           warp->block < wg_geometry_blocks(traced->geometry) &&
                               warp->warp < wg_geometry_warps(traced->geometry) &&
                               warp->run >= last.run && warp->request_count <= warp->total_requests,
                           "a warp lies outside its grid");
    }
    wg_columns_require(columns, requests == trace->request_count,
                       "warps and requests do not agree");
}

/* A request mostly repeats the one that the previous warp made at the same point, moved by as much
 * as this warp's last request was. */
static void describe_requests(struct wg_columns *columns, struct wg_trace *trace,
                              const struct wg_warp *warp, const struct wg_warp *previous)
{
    static const struct wg_request nothing = {.list = WG_AFFINE, .mask = UINT32_MAX};
    uint64_t shift = 0;
    for (uint32_t i = 0; i < warp->request_count; i++) {
        struct wg_request *request = &trace->requests[warp->first_request + i];
        const struct wg_request *like = i > 0 ? request - 1 : &nothing;
        if (previous && i < previous->request_count)
            like = &trace->requests[previous->first_request + i];
        uint64_t next_order = i > 0 ? (uint64_t)request[-1].order + 1 : 0;
        WG_VALUE(columns, REQUEST_SITE, request->site, like->site);
        WG_VALUE(columns, REQUEST_ORDER, request->order, next_order);
        WG_VALUE(columns, REQUEST_MASK, request->mask, like->mask);
        WG_VALUE(columns, REQUEST_LIST, request->list, like->list);
        WG_VALUE(columns, REQUEST_STRIDE, request->stride, like->stride);
        WG_VALUE(columns, REQUEST_BASE, request->base, like->base + shift);
        shift = like == &nothing ? 0 : request->base - like->base;
        wg_columns_require(columns,
                           request->site < trace->site_count && request->mask != 0 &&
                               request->order >= next_order &&
                               request->order < warp->total_requests &&
                               (request->list == WG_AFFINE || request->list < trace->list_count),
                           "a request makes no sense");
    }
}

static void describe_lists(struct wg_columns *columns, struct wg_trace *trace)
{
    for (size_t i = 0; i < trace->list_count; i++) {
        int64_t *offsets = trace->lists[i].lane;
        for (int lane = 0; lane < WG_LANES; lane++)
            WG_VALUE(columns, LISTS, offsets[lane], lane > 0 ? offsets[lane - 1] : 0);
    }
}

/* Blocks mostly walk along an array, so a site's line accesses lie near a straight line. */
static uint64_t predict_block(const struct wg_line_access *first, const struct wg_line_access *last,
                              uint64_t line)
{
    int64_t lines = (int64_t)(last->line - first->line);
    if (lines <= 0)
        return last->block;
    __int128 blocks = (int64_t)(last->block - first->block);
    return last->block + (uint64_t)((blocks * (int64_t)(line - last->line) + lines / 2) / lines);
}

static void describe_line_accesses(struct wg_columns *columns, const struct traced *traced)
{
    struct wg_trace *trace = traced->trace;
    WG_AUTO_FREE struct wg_line_access *firsts = wg_allocate(trace->site_count, sizeof *firsts);
    WG_AUTO_FREE struct wg_line_access *lasts = wg_allocate(trace->site_count, sizeof *lasts);
    struct wg_line_access before = {0};
    for (size_t i = 0; i < trace->line_access_count; before = trace->line_accesses[i++]) {
        struct wg_line_access *line_access = &trace->line_accesses[i];
        WG_VALUE(columns, ACCESS_LINE, line_access->line, before.line);
        WG_VALUE(columns, ACCESS_SITE, line_access->site, before.site);
        wg_columns_require(columns, line_access->site < trace->site_count,
                           "a touch has no instruction");
        if (columns->problem)
            return;
        struct wg_line_access *first = &firsts[line_access->site],
                              *last = &lasts[line_access->site];
        WG_VALUE(columns, ACCESS_BLOCK, line_access->block,
                 predict_block(first, last, line_access->line));
        WG_VALUE(columns, ACCESS_ORDER, line_access->order, last->order);
        WG_VALUE(columns, ACCESS_WORDS, line_access->words, last->words);
        WG_VALUE(columns, ACCESS_THREAD, line_access->thread, last->thread);
        wg_columns_require(columns,
                           line_access->words != 0 &&
                               line_access->block < wg_geometry_blocks(traced->geometry) &&
                               line_access->thread < wg_geometry_threads(traced->geometry),
                           "a touch lies outside its grid");
        *first = first->words ? *first : *line_access;
        *last = *line_access;
    }
}

static void describe_trace(struct wg_columns *columns, void *context)
{
    const struct traced *traced = context;
    struct wg_trace *trace = traced->trace;
    WG_VALUE(columns, HEAD, trace->sample_level, 0);
    WG_VALUE(columns, HEAD, trace->longest_warp_requests, 0);
    wg_columns_require(columns, trace->sample_level <= HIGHEST_SAMPLE_LEVEL,
                       "its sampling rate makes no sense");
    WG_ARRAY(columns, trace->sites, trace->site_count, WG_LIMIT_SITES);
    WG_ARRAY(columns, trace->warps, trace->warp_count, WG_LIMIT_WARPS);
    WG_ARRAY(columns, trace->requests, trace->request_count, WG_LIMIT_REQUESTS);
    WG_ARRAY(columns, trace->lists, trace->list_count, WG_LIMIT_LISTS);
    WG_ARRAY(columns, trace->line_accesses, trace->line_access_count, WG_LIMIT_LINE_ACCESSES);
    describe_sites(columns, trace);
    describe_warps(columns, traced);
    for (size_t i = 0; i < trace->warp_count && !columns->problem; i++)
        describe_requests(columns, trace, &trace->warps[i], i > 0 ? &trace->warps[i - 1] : NULL);
    describe_lists(columns, trace);
    describe_line_accesses(columns, traced);
}

struct wg_error *wg_trace_pack(struct wg_trace *trace, const struct wg_geometry *geometry,
                               struct wg_blob *packed)
{
    return wg_columns_pack(describe_trace, &(struct traced){trace, geometry}, packed);
}

struct wg_error *wg_trace_unpack(struct wg_blob packed, const struct wg_geometry *geometry,
                                 struct wg_trace *trace)
{
    return wg_columns_unpack(describe_trace, &(struct traced){trace, geometry}, packed);
}
