#include <math.h>

#include "analyzer/limits/limit.h"
#include "base/memory.h"

/* The trace sees the arrays that a programmer declares, but not what the compiler spills. */
static char *advise(const struct wg_study *study, size_t site)
{
    static const char arrays[] =
        "Unroll the loops that index private arrays, so that every index is a constant; or keep "
        "an array that the data indexes in shared memory.";
    if (study->visits.starts[site + 1] > study->visits.starts[site])
        return wg_format("%s", arrays);
    WG_AUTO_FREE char *registers =
        study->geometry->registers < WG_MOST_REGISTERS
            ? wg_format("Allow more than %u registers, through __launch_bounds__ or -maxrregcount, "
                        "or keep fewer values alive at once.",
                        study->geometry->registers)
            : wg_format("Keep fewer values alive at once: a thread can have no more registers.");
    return study->subject->recorded->traced ? wg_format("%s", registers)
                                            : wg_format("%s %s", registers, arrays);
}

static void find(const struct wg_study *study, struct wg_kernel_report *kernel)
{
    WG_CLEANUP(wg_sites_clear) struct wg_sites sites = {0};
    double sectors = 0;
    for (size_t site = 0; site < study->trace->site_count; site++) {
        if (study->trace->sites[site].space == WG_SPACE_LOCAL &&
            study->trace->sites[site].requests > 0) {
            *WG_APPEND(sites.items, sites.count) = site;
            sectors += wg_site_cost(study, site).sectors;
        }
    }
    /* A debug build keeps its variables on the stack on purpose. */
    if (sites.count == 0 || (study->subject->image && study->subject->image->is_debug_build))
        return;
    struct wg_kernel cured = *study->kernel;
    cured.change.no_local_memory = true;
    double cured_us = wg_study_predict(study, &cured);
    if (isnan(cured_us)
            ? sectors < kernel->sectors / 2
            : wg_saved_share(study, cured_us) < wg_least_share(study, WG_WORTHWHILE_SHARE / 2))
        return;
    struct wg_finding *finding = wg_finding_add(
        study, "spill", "Values that do not stay in registers go through local memory.", sites,
        kernel);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(study, sites);
    double threads =
        (double)wg_geometry_blocks(study->geometry) * wg_geometry_threads(study->geometry);
    finding->description =
        wg_format("%s move %.0f bytes per thread", accesses, sectors * WG_SECTOR_BYTES / threads);
    finding->advice = advise(study, wg_worst_site(study, sites));
    /* More registers may mean fewer warps. */
    finding->saving_is_bound = true;
    wg_finding_price(study, cured_us, finding);
    if (finding->verdict == WG_VERDICT_HARMLESS)
        wg_finding_leave(study, "local memory costs a little", NULL, finding);
}

const struct wg_limit wg_limit_spill = {find};
