#include "collector/spool/assemble.h"

#include <string.h>

#include "base/compare.h"
#include "base/memory.h"
#include "collector/spool/warp_sample.h"

static int compare_sites(const void *left, const void *right)
{
    const struct wg_raw_site *a = left, *b = right;
    return a->offset != b->offset ? WG_COMPARE(a->offset, b->offset)
                                  : WG_COMPARE(a->space, b->space);
}

static void assemble_sites(const struct wg_raw_trace *raw, uint32_t *site_of_slot,
                           struct wg_trace *trace)
{
    size_t count = trace->site_count = WG_SPAN_COUNT(raw->sites, struct wg_raw_site);
    WG_AUTO_FREE struct wg_raw_site *sites = wg_duplicate(raw->sites.bytes, count, sizeof *sites);
    qsort(sites, count, sizeof *sites, compare_sites);
    trace->sites = wg_allocate(count, sizeof *trace->sites);
    for (size_t i = 0; i < count; i++) {
        const struct wg_raw_site *site = &sites[i];
        site_of_slot[site->slot % WG_MAX_SITE_SLOTS] = i;
        trace->sites[i] = (struct wg_site){
            .offset = site->offset,
            .space = site->space,
            .access = site->access,
            .width_bytes = site->width_bytes,
            .requests = site->requests,
            .lanes = site->lanes,
            .sectors = site->sectors,
            .ideal_sectors = site->ideal_sectors,
            .lines = site->lines,
            .lowest_address = site->lowest_address,
            .highest_address = site->highest_address,
        };
    }
}

static int compare_line_accesses(const void *left, const void *right)
{
    const struct wg_line_access *a = left, *b = right;
    if (a->line != b->line)
        return WG_COMPARE(a->line, b->line);
    if (a->site != b->site)
        return WG_COMPARE(a->site, b->site);
    if (a->block != b->block)
        return WG_COMPARE(a->block, b->block);
    return a->thread != b->thread ? WG_COMPARE(a->thread, b->thread)
                                  : WG_COMPARE(a->order, b->order);
}

static void assemble_line_accesses(const struct wg_raw_trace *raw, const uint32_t *site_of_slot,
                                   struct wg_trace *trace)
{
    size_t count = WG_SPAN_COUNT(raw->line_accesses, struct wg_line_access);
    trace->line_accesses =
        wg_duplicate(raw->line_accesses.bytes, count, sizeof *trace->line_accesses);
    for (size_t i = 0; i < count; i++) {
        struct wg_line_access line_access = trace->line_accesses[i];
        uint32_t site = site_of_slot[line_access.site % WG_MAX_SITE_SLOTS];
        line_access.site = site;
        if (site != WG_NO_SITE)
            trace->line_accesses[trace->line_access_count++] = line_access;
    }
    qsort(trace->line_accesses, trace->line_access_count, sizeof *trace->line_accesses,
          compare_line_accesses);
}

struct wg_error *wg_trace_assemble(const struct wg_raw_trace *raw, struct wg_trace *trace)
{
    size_t blocks = WG_SPAN_COUNT(raw->blocks, struct wg_sampled_block);
    uint32_t warps_per_block = raw->head->warps_per_block;
    if (WG_SPAN_COUNT(raw->sites, struct wg_raw_site) > WG_MAX_SITE_SLOTS ||
        blocks > WG_MAX_SAMPLED_BLOCKS || warps_per_block == 0 || warps_per_block > WG_LANES ||
        WG_SPAN_COUNT(raw->warp_totals, uint32_t) != blocks * warps_per_block)
        return wg_error_create("the sizes of its parts do not agree");
    WG_AUTO_FREE uint32_t *site_of_slot = wg_allocate(WG_MAX_SITE_SLOTS, sizeof *site_of_slot);
    memset(site_of_slot, 0xff, WG_MAX_SITE_SLOTS * sizeof *site_of_slot);
    *trace = (struct wg_trace){.sample_level = raw->head->sample_level,
                               .longest_warp_requests = raw->head->longest_warp_requests};
    assemble_sites(raw, site_of_slot, trace);
    assemble_line_accesses(raw, site_of_slot, trace);
    wg_warp_sample_assemble(raw, site_of_slot, trace);
    return NULL;
}
