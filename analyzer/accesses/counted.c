#include "analyzer/accesses/counted.h"

#include "base/memory.h"
#include "isa/sass.h"

static uint32_t estimate_width(const struct wg_count *count)
{
    enum { WIDEST_BYTES = 32 };
    uint64_t sectors = count->sectors ? count->ideal_sectors : count->local_sectors;
    double bytes = (double)sectors * WG_SECTOR_BYTES / (double)count->threads;
    uint32_t width = 1;
    while (width < WIDEST_BYTES && 1.5 * width < bytes)
        width *= 2;
    return width;
}

struct wg_trace wg_counted_sites(const struct wg_kernel *kernel)
{
    struct wg_trace trace = {0};
    for (size_t i = 0; i < kernel->count_count; i++) {
        const struct wg_count *count = &kernel->counts[i];
        if (count->threads == 0 || !(count->sectors || count->wavefronts || count->local_sectors))
            continue;
        struct wg_instruction instruction = wg_instruction_at(kernel->code, kernel->code_bytes,
                                                              count->offset, kernel->architecture);
        *WG_APPEND(trace.sites, trace.site_count) = (struct wg_site){
            .offset = count->offset,
            .space = count->sectors      ? WG_SPACE_GLOBAL
                     : count->wavefronts ? WG_SPACE_SHARED
                                         : WG_SPACE_LOCAL,
            .access = instruction.access_bytes ? instruction.access : WG_ACCESS_LOAD,
            .width_bytes = count->wavefronts && !count->sectors ? 4 : estimate_width(count),
            /* Executions without an active lane are counted too, but a request has a sector. */
            .requests = count->sectors && count->ideal_sectors < count->warps ? count->ideal_sectors
                                                                              : count->warps,
            .lanes = count->threads,
            .sectors = count->sectors,
            .ideal_sectors = count->ideal_sectors,
            .lines = count->tags,
        };
    }
    return trace;
}

void wg_add_counted_spills(const struct wg_kernel *kernel, struct wg_trace *trace)
{
    struct wg_trace counted = wg_counted_sites(kernel);
    struct wg_site *sites = wg_allocate(trace->site_count + counted.site_count, sizeof *sites);
    WG_AUTO_FREE uint32_t *new_index = wg_allocate(trace->site_count, sizeof *new_index);
    size_t count = 0, next = 0;
    for (size_t i = 0; i <= trace->site_count; i++) {
        int64_t offset = i < trace->site_count ? trace->sites[i].offset : INT64_MAX;
        for (; next < counted.site_count && counted.sites[next].offset <= offset; next++)
            if (counted.sites[next].space == WG_SPACE_LOCAL &&
                counted.sites[next].offset < offset && count + trace->site_count - i < UINT16_MAX)
                sites[count++] = counted.sites[next];
        if (i < trace->site_count) {
            new_index[i] = count;
            sites[count++] = trace->sites[i];
        }
    }
    for (size_t i = 0; i < trace->request_count; i++)
        trace->requests[i].site = new_index[trace->requests[i].site];
    for (size_t i = 0; i < trace->line_access_count; i++)
        trace->line_accesses[i].site = new_index[trace->line_accesses[i].site];
    free(trace->sites);
    trace->sites = sites;
    trace->site_count = count;
    wg_trace_clear(&counted);
}
