#include "model/touch_order.h"

#include <math.h>

#include "base/compare.h"
#include "base/memory.h"

static int by_time(const void *left, const void *right)
{
    const struct wg_timed_touch *a = left, *b = right;
    return a->time != b->time ? WG_COMPARE(a->time, b->time) : WG_COMPARE(a->touch, b->touch);
}

/* Blocks start in order of their index. The first wave starts at once, and a few waves keep in
 * step; later, blocks start one by one as others end. */
struct wg_timed_touch *wg_order_touches(const struct wg_replay *replay)
{
    enum { WAVES_IN_STEP = 3 };
    const struct wg_trace *trace = replay->kernel->trace;
    double wave_blocks = (double)replay->resident_blocks * replay->device->sm_count;
    struct wg_timed_touch *events = wg_allocate(trace->touch_count, sizeof *events);
    for (uint32_t i = 0; i < trace->touch_count; i++) {
        double wave = trace->touches[i].block / wave_blocks;
        double start = wave < WAVES_IN_STEP ? floor(wave) + 1e-6 * wave : wave;
        events[i] =
            (struct wg_timed_touch){start + trace->touches[i].order / replay->warp_requests, i};
    }
    qsort(events, trace->touch_count, sizeof *events, by_time);
    return events;
}
