#include <math.h>

#include "analyzer/limits/limit.h"
#include "base/memory.h"

static struct wg_sites find_conflicts(const struct wg_kernel_analysis *analysis, double *ways)
{
    struct wg_sites sites = {0};
    double wavefronts = 0, ideal = 0;
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        if (analysis->trace->sites[site].space != WG_SPACE_SHARED)
            continue;
        struct wg_cost cost = wg_site_cost(analysis, site);
        if (cost.ideal_sectors > 0 && cost.sectors >= 1.25 * cost.ideal_sectors) {
            *WG_APPEND(sites.items, sites.count) = site;
            wavefronts += cost.sectors;
            ideal += cost.ideal_sectors;
        }
    }
    *ways = sites.count ? wavefronts / ideal : 1;
    return sites;
}

static void advise(const struct wg_kernel_analysis *analysis, size_t site,
                   struct wg_finding *finding)
{
    enum { BANK_BYTES = 4 };
    struct wg_steps steps =
        wg_steps_measure(analysis->geometry, analysis->trace, &analysis->by_site, site);
    double stride = (double)llabs(wg_step_bytes(&steps, wg_lane_axis(analysis->geometry)));
    double unit = fmax(finding->element_bytes, BANK_BYTES);
    if (stride == 0 || fmod(stride, 2 * unit) != 0) {
        finding->advice = wg_format("Pad or swizzle the shared array, so that the lanes of a warp "
                                    "use different 4-byte banks.");
        return;
    }
    finding->stride_bytes = stride;
    /* In bytes, since the compiler may have merged several of the programmer's elements. */
    finding->advice = wg_format("Pad the shared rows from %.0f to %.0f bytes, which puts the lanes "
                                "in different banks.",
                                stride, stride + unit);
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    double ways;
    WG_CLEANUP(wg_sites_clear) struct wg_sites sites = find_conflicts(analysis, &ways);
    if (sites.count == 0)
        return;
    struct wg_kernel cured = *analysis->kernel;
    cured.change.no_bank_conflicts = true;
    double cured_us = wg_predict_variant(analysis, &cured);
    if (isnan(cured_us) ? ways < 4
                        : wg_saved_share(analysis, cured_us) <
                              wg_least_share(analysis, WG_WORTHWHILE_SHARE / 2))
        return;
    struct wg_finding *finding = wg_finding_add(
        analysis, "bank-conflict", "Lanes of a warp use different words of one shared memory bank.",
        sites, kernel);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(analysis, sites);
    finding->description = wg_format("%s have %.3g-way bank conflicts", accesses, ways);
    advise(analysis, wg_worst_site(analysis, sites), finding);
    finding->cures = WG_CURE(PAD);
    wg_finding_price(analysis, cured_us, finding);
    if (finding->verdict == WG_VERDICT_HARMLESS)
        wg_finding_leave("the conflicts cost a little", NULL, finding);
}

const struct wg_limit wg_limit_bank_conflict = {find};
