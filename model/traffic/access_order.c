#include "model/traffic/access_order.h"

#include <math.h>

#include "base/compare.h"
#include "base/memory.h"

static int by_time(const void *left, const void *right)
{
    const struct wg_timed_access *a = left, *b = right;
    return a->time != b->time ? WG_COMPARE(a->time, b->time)
                              : WG_COMPARE(a->line_access, b->line_access);
}

/* Blocks start in order of their index. The first wave starts at once, and a few waves keep in
 * step; later, blocks start one by one as others end. */
struct wg_timed_access *wg_order_line_accesses(const struct wg_cache_sim *sim)
{
    enum { WAVES_IN_STEP = 3 };
    const struct wg_trace *trace = sim->kernel->trace;
    double wave_blocks = (double)sim->resident_blocks * sim->device->sm_count;
    struct wg_timed_access *events = wg_allocate(trace->line_access_count, sizeof *events);
    for (uint32_t i = 0; i < trace->line_access_count; i++) {
        double wave = trace->line_accesses[i].block / wave_blocks;
        double start = wave < WAVES_IN_STEP ? floor(wave) + 1e-6 * wave : wave;
        events[i] =
            (struct wg_timed_access){start + trace->line_accesses[i].order / sim->warp_requests, i};
    }
    qsort(events, trace->line_access_count, sizeof *events, by_time);
    return events;
}
