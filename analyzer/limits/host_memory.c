#include "analyzer/limits/limit.h"
#include "base/memory.h"
#include "model/host.h"

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    WG_CLEANUP(wg_sites_clear) struct wg_sites sites = {0};
    WG_CLEANUP(wg_notes_clear) struct wg_notes labels = {0};
    double bytes = 0;
    for (size_t site = 0; analysis->kernel->host_sites && site < analysis->trace->site_count;
         site++) {
        if (!analysis->kernel->host_sites[site])
            continue;
        *WG_APPEND(sites.items, sites.count) = site;
        wg_notes_add(&labels, "%s", analysis->arrays.items[analysis->arrays.of_site[site]].label);
        bytes += analysis->traffic[site].l2_sectors * WG_SECTOR_BYTES;
    }
    struct wg_kernel cured = *analysis->kernel;
    cured.host_sites = NULL;
    double cured_us = sites.count ? wg_predict_variant(analysis, &cured) : NAN;
    if (sites.count == 0 ||
        wg_saved_share(analysis, cured_us) < wg_least_share(analysis, WG_WORTHWHILE_SHARE))
        return;
    struct wg_finding *finding =
        wg_finding_add(analysis, "host-memory",
                       "The kernel reaches across the link into the host's memory.", sites, kernel);
    WG_AUTO_FREE char *arrays = wg_sentence_list(&labels);
    wg_finding_set_array(analysis, analysis->arrays.of_site[wg_worst_site(analysis, sites)],
                         finding);
    finding->description = wg_format("accesses to %s go to the host's memory", arrays);
    finding->advice =
        wg_format("Allocate %s with cudaMalloc, and copy only when the host needs or changes "
                  "the data, instead of crossing the link in every launch.",
                  arrays);
    finding->cures = WG_CURE(DEVICE_MEMORY);
    wg_finding_price(analysis, cured_us, finding);
    if (isnan(cured_us))
        return;
    wg_notes_add(&finding->notes, "Each launch moves %.3g MB over the link.", bytes / 1e6);
    wg_note_host_stand_ins(analysis->calibration, "the link", &finding->notes);
    /* The data must still cross once, which leaves nothing to gain for a single launch. */
    double launches = fmax((double)kernel->recorded->launches, 1), footprint_bytes = 0;
    for (size_t i = 0; i < kernel->use_count; i++)
        if (analysis->arrays.items[i].region && analysis->arrays.items[i].region->is_on_host)
            footprint_bytes += kernel->uses[i].footprint_bytes;
    struct wg_host_costs costs =
        wg_host_costs_of(analysis->calibration, &analysis->calibration->device);
    wg_finding_price(analysis, cured_us + footprint_bytes / costs.to_device_bytes_per_us / launches,
                     finding);
    if (finding->verdict == WG_VERDICT_HARMLESS)
        wg_finding_leave("the data would cross the link as often in copies", NULL, finding);
}

const struct wg_limit wg_limit_host_memory = {find};
