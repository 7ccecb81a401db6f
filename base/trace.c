#include "base/trace.h"

#include <math.h>

#include "base/compare.h"
#include "base/memory.h"

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return WG_COMPARE(a, b);
}

double wg_trace_footprint_bytes(const struct wg_trace *trace, uint64_t begin, uint64_t end)
{
    WG_AUTO_FREE uint64_t *lines = wg_allocate(trace->line_access_count, sizeof *lines);
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i < trace->line_access_count; i++) {
        uint64_t line = trace->line_accesses[i].line;
        if (line >= begin / WG_LINE_BYTES && line * WG_LINE_BYTES < end)
            lines[count++] = line;
    }
    qsort(lines, count, sizeof *lines, by_value);
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || lines[i] != lines[i - 1];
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
