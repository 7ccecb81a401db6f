#include <math.h>

#include "analyzer/limits/limit.h"
#include "base/memory.h"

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
    finding->advice =
        wg_format("Unroll the loops that index private arrays, so that every index is a "
                  "constant; or allow more than %u registers, through __launch_bounds__ "
                  "or -maxrregcount.",
                  study->geometry->registers);
    /* More registers may mean fewer warps. */
    finding->saving_is_bound = true;
    wg_finding_price(study, cured_us, finding);
}

const struct wg_limit wg_limit_spill = {find};
