#include <math.h>

#include "analyzer/limits/limit.h"
#include "base/memory.h"

/* The trace sees the arrays that a programmer declares, but not what the compiler spills. */
static bool is_declared_array(const struct wg_kernel_analysis *analysis, size_t site)
{
    return analysis->by_site.starts[site + 1] > analysis->by_site.starts[site];
}

/* As where each thread fills a whole table, and then looks up a few of its entries. */
static bool is_mostly_stored(const struct wg_kernel_analysis *analysis, struct wg_sites sites)
{
    enum { STORES_PER_LOAD = 4 };
    double sectors[2] = {0};
    for (size_t i = 0; i < sites.count; i++)
        sectors[wg_site_writes(&analysis->trace->sites[sites.items[i]])] +=
            wg_site_cost(analysis, sites.items[i]).sectors;
    return sectors[1] > STORES_PER_LOAD * sectors[0];
}

static char *advise(const struct wg_kernel_analysis *analysis, size_t site)
{
    static const char arrays[] =
        "Unroll the loops that index private arrays, so that every index is a constant; or keep "
        "an array that the data indexes in shared memory.";
    if (is_declared_array(analysis, site))
        return wg_format("%s", arrays);
    WG_AUTO_FREE char *registers =
        analysis->geometry->registers < WG_MOST_REGISTERS
            ? wg_format("Allow more than %u registers, through __launch_bounds__ or -maxrregcount, "
                        "or keep fewer values alive at once.",
                        analysis->geometry->registers)
            : wg_format("Keep fewer values alive at once: a thread can have no more registers.");
    return analysis->recorded->class->traced ? wg_format("%s", registers)
                                             : wg_format("%s %s", registers, arrays);
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    WG_CLEANUP(wg_sites_clear) struct wg_sites sites = {0};
    double sectors = 0;
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        if (analysis->trace->sites[site].space == WG_SPACE_LOCAL &&
            analysis->trace->sites[site].requests > 0) {
            *WG_APPEND(sites.items, sites.count) = site;
            sectors += wg_site_cost(analysis, site).sectors;
        }
    }
    WG_CLEANUP(wg_sites_clear) struct wg_sites copies = wg_stack_copy_sites(analysis);
    /* A debug build keeps its variables on the stack on purpose. */
    if (sites.count == 0 || copies.count > 0 ||
        (analysis->recorded->image && analysis->recorded->image->is_debug_build))
        return;
    struct wg_kernel cured = *analysis->kernel;
    cured.change.no_local_memory = true;
    double cured_us = wg_predict_variant(analysis, &cured);
    if (isnan(cured_us) ? sectors < kernel->sectors / 2
                        : wg_saved_share(analysis, cured_us) <
                              wg_least_share(analysis, WG_WORTHWHILE_SHARE / 2))
        return;
    struct wg_finding *finding = wg_finding_add(
        analysis, "spill", "Values that do not stay in registers go through local memory.", sites,
        kernel);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(analysis, sites);
    double threads =
        (double)wg_geometry_blocks(analysis->geometry) * wg_geometry_threads(analysis->geometry);
    finding->description =
        wg_format("%s move %.0f bytes per thread", accesses, sectors * WG_SECTOR_BYTES / threads);
    size_t worst = wg_worst_site(analysis, sites);
    finding->advice = advise(analysis, worst);
    if (is_declared_array(analysis, worst) && is_mostly_stored(analysis, sites))
        wg_sentence_add(&finding->advice,
                        "Each thread stores far more than it loads. If the array is a table, the "
                        "same in all threads, fill it once, in device memory, and pass a pointer.");
    /* More registers may mean fewer warps. */
    finding->saving_is_bound = true;
    /* No register limit moves an array, so no trial of one may speak for that cure. */
    finding->cures = is_declared_array(analysis, worst) ? WG_CURE(TILE) : WG_CURE(REGISTERS);
    finding->deed =
        is_declared_array(analysis, worst) ? "Move the private arrays out of local memory" : NULL;
    wg_finding_price(analysis, cured_us, finding);
    if (finding->verdict == WG_VERDICT_HARMLESS)
        wg_finding_leave("local memory costs a little", NULL, finding);
}

const struct wg_limit wg_limit_spill = {find};
