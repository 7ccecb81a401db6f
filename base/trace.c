#include "base/trace.h"

#include <math.h>

#include "base/memory.h"
#include "base/mix.h"

double wg_trace_footprint_bytes(const struct wg_trace *trace, uint64_t begin, uint64_t end)
{
    size_t slots = 2 * (size_t)trace->line_access_count, distinct = 0;
    WG_AUTO_FREE uint64_t *seen = wg_allocate(slots, sizeof *seen); /* A set of lines + 1. */
    for (size_t i = 0; i < trace->line_access_count; i++) {
        uint64_t line = trace->line_accesses[i].line;
        if (line < begin / WG_LINE_BYTES || line * WG_LINE_BYTES >= end)
            continue;
        size_t at = (uint64_t)wg_mix32((uint32_t)(line ^ line >> 32)) * slots >> 32;
        while (seen[at] && seen[at] != line + 1)
            at = at + 1 < slots ? at + 1 : 0;
        distinct += !seen[at];
        seen[at] = line + 1;
    }
    double sampled = ldexp((double)distinct * WG_LINE_BYTES, (int)trace->sample_level);
    return fmax(sampled, fmin(sampled * (1 + trace->unsampled_blocks), (double)(end - begin)));
}

struct wg_trace wg_trace_copy(const struct wg_trace *trace)
{
    struct wg_trace copy = *trace;
    copy.sites = wg_duplicate(trace->sites, trace->site_count, sizeof *trace->sites);
    copy.warps = wg_duplicate(trace->warps, trace->warp_count, sizeof *trace->warps);
    copy.requests = wg_duplicate(trace->requests, trace->request_count, sizeof *trace->requests);
    copy.lists = wg_duplicate(trace->lists, trace->list_count, sizeof *trace->lists);
    copy.line_accesses =
        wg_duplicate(trace->line_accesses, trace->line_access_count, sizeof *trace->line_accesses);
    return copy;
}

void wg_trace_clear(struct wg_trace *trace)
{
    free(trace->sites);
    free(trace->warps);
    free(trace->requests);
    free(trace->lists);
    free(trace->line_accesses);
    *trace = (struct wg_trace){0};
}
