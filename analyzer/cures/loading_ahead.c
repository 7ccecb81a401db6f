#include "analyzer/cures/loading_ahead.h"

#include <math.h>

#include "analyzer/cures/totals.h"
#include "analyzer/dataflow/loops.h"
#include "isa/sass.h"

/* How many of the source's steps the compiler has unrolled into the site's loop. The copies of one
 * load divide the way that each of them moves in a trip. */
static double unrolled_steps(const struct wg_kernel_analysis *analysis, struct wg_loop loop,
                             size_t site)
{
    const struct wg_walk *own = &analysis->walks[site];
    int64_t advance = wg_step_bytes(&own->steps, WG_LOOP);
    double copies = 0, nearest = fabs((double)advance);
    for (size_t other = 0; other < analysis->trace->site_count; other++) {
        const struct wg_site *at = &analysis->trace->sites[other];
        if (!wg_loop_holds(loop, at->offset) || at->access != WG_ACCESS_LOAD ||
            analysis->arrays.of_site[other] != analysis->arrays.of_site[site] ||
            wg_step_bytes(&analysis->walks[other].steps, WG_LOOP) != advance)
            continue;
        copies++;
        double distance = fabs((double)(int64_t)(analysis->walks[other].origin - own->origin));
        nearest = distance > 0 ? fmin(nearest, distance) : nearest;
    }
    return fmin(copies, fabs((double)advance) / nearest);
}

static double waits_in(const struct wg_kernel *kernel, struct wg_loop loop)
{
    unsigned waits = 0, pending = 0;
    for (int64_t offset = loop.begin; offset < loop.end; offset += WG_INSTRUCTION_BYTES) {
        struct wg_instruction instruction =
            wg_instruction_at(kernel->code, kernel->code_bytes, offset, kernel->architecture);
        if (instruction.awaited_scoreboards & pending) {
            waits++;
            pending = 0;
        }
        if (instruction.unit == WG_UNIT_MEMORY && instruction.loaded_words > 0)
            pending |= 1U << instruction.result_scoreboard;
    }
    return fmax(1, waits + (pending != 0));
}

static double steps_in_flight(const struct wg_kernel_analysis *analysis)
{
    size_t busiest = wg_busiest_looping_site(analysis);
    if (busiest == WG_NO_LOOPING_SITE)
        return 1;
    struct wg_loop loop = wg_loop_around(analysis->kernel, analysis->trace->sites[busiest].offset);
    size_t site = busiest;
    while (site < analysis->trace->site_count &&
           !(wg_loop_holds(loop, analysis->trace->sites[site].offset) &&
             analysis->trace->sites[site].access == WG_ACCESS_LOAD &&
             wg_step_bytes(&analysis->walks[site].steps, WG_LOOP)))
        site++;
    return site == analysis->trace->site_count
               ? 1
               : fmax(1, unrolled_steps(analysis, loop, site) / waits_in(analysis->kernel, loop));
}

uint32_t wg_restrict_loop(const struct wg_kernel_analysis *analysis, uint32_t steps,
                          struct wg_variant *variant)
{
    enum { STORELESS_STEPS = 8 };
    return wg_store_totals_once(analysis, variant) ? STORELESS_STEPS : steps;
}

/* With no load between them, the compiler keeps only the last of a batch's stores to one place. */
void wg_load_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps,
                   struct wg_variant *variant)
{
    variant->kernel.change.rounds_ahead = (uint32_t)round(steps / steps_in_flight(analysis));
    for (size_t site = 0; site < variant->trace.site_count; site++)
        if (wg_stores_a_total(analysis, site) &&
            variant->trace.sites[site].requests == analysis->trace->sites[site].requests)
            wg_variant_thin_site(variant, site, steps);
}

double wg_predict_loading_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps)
{
    struct wg_variant variant;
    wg_variant_init(analysis->kernel, &variant);
    wg_load_ahead(analysis, steps, &variant);
    double time_us = wg_predict_variant(analysis, &variant.kernel);
    wg_variant_clear(&variant);
    return time_us;
}
