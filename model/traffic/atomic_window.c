/* How widely the atomics of the blocks that run together are spread. */
#include <math.h>

#include "base/memory.h"
#include "model/traffic/usage.h"

struct span {
    uint64_t begin, end;
};

/* Returns its new length. */
static double widen(struct span *span, const struct wg_trace *trace,
                    const struct wg_request *request)
{
    for (uint32_t mask = request->mask; mask; mask &= mask - 1) {
        uint64_t address = wg_request_address(trace, request, __builtin_ctz(mask));
        span->begin = span->end == 0 || address < span->begin ? address : span->begin;
        span->end = address >= span->end ? address + 1 : span->end;
    }
    return (double)(span->end - span->begin);
}

double wg_atomic_window_bytes(const struct wg_cache_sim *sim)
{
    const struct wg_trace *trace = sim->kernel->trace;
    WG_AUTO_FREE struct span *spans = wg_allocate(trace->site_count, sizeof *spans);
    double widest = 0;
    for (size_t w = 0, blocks = 0; w < trace->warp_count; w++) {
        const struct wg_warp *warp = &trace->warps[w];
        blocks += w == 0 || warp->block != warp[-1].block;
        if (warp->run != trace->warps[0].run || blocks > sim->resident_blocks + 1)
            break;
        for (uint32_t i = 0; i < warp->request_count; i++) {
            const struct wg_request *request = &trace->requests[warp->first_request + i];
            const struct wg_site *site = &trace->sites[request->site];
            if (site->access == WG_ACCESS_ATOMIC && site->space == WG_SPACE_GLOBAL)
                widest = fmax(widest, widen(&spans[request->site], trace, request));
        }
    }
    return widest;
}
