#include "model/traffic/access_order.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* Doubles that are not negative are in the same order as their bits. */
static size_t digit_of(double time, unsigned shift)
{
    uint64_t bits;
    memcpy(&bits, &time, sizeof bits);
    return (bits >> shift) % DIGITS;
}

/* A stable radix sort: with qsort, this took a seventh of a report's time. Takes `events` over. */
static struct wg_timed_access *sort_by_time(struct wg_timed_access *events, uint32_t count)
{
    WG_AUTO_FREE struct wg_timed_access *spare = wg_allocate(count, sizeof *spare);
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        uint32_t starts[DIGITS + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[digit_of(events[i].time, shift) + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            spare[starts[digit_of(events[i].time, shift)]++] = events[i];
        struct wg_timed_access *sorted = spare;
        spare = events;
        events = sorted;
    }
    return events;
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
    return sort_by_time(events, trace->line_access_count);
}
