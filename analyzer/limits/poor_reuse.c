#include "analyzer/cures/block_shapes.h"
#include "analyzer/limits/limit.h"
#include "base/memory.h"

static const char KEY[] = "poor-reuse";
static const char SUMMARY[] = "Data is fetched again because it left the cache between its uses.";

/* Where lanes are scattered, fetching again is part of that finding. */
static bool is_coalesced(const struct wg_kernel_analysis *analysis, size_t site)
{
    return analysis->walks[site].form == WG_FORM_RUN || analysis->walks[site].form == WG_FORM_FEW;
}

/* No step leads from one block to the next, or from one iteration to the next. */
static bool follows_data(const struct wg_walk *walk)
{
    return !wg_is_steady(walk->steps.along[WG_BLOCK_X]) &&
           !wg_is_steady(walk->steps.along[WG_BLOCK_Y]) &&
           !wg_is_steady(walk->steps.along[WG_LOOP]);
}

static void find_in_array(const struct wg_kernel_analysis *analysis, size_t array,
                          double least_share, struct wg_kernel_report *kernel)
{
    const struct wg_traffic *traffic = &analysis->prediction.traffic;
    WG_CLEANUP(wg_sites_clear) struct wg_sites sites = {0};
    WG_AUTO_FREE bool *reused = wg_allocate(analysis->trace->site_count, sizeof *reused);
    double bytes = 0, needed_bytes = 0;
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        if (analysis->arrays.of_site[site] != array || !is_coalesced(analysis, site))
            continue;
        reused[site] = true;
        bytes += analysis->traffic[site].dram_bytes;
        needed_bytes += analysis->traffic[site].first_touch_bytes;
        if (analysis->traffic[site].dram_bytes > 1.1 * analysis->traffic[site].first_touch_bytes)
            *WG_APPEND(sites.items, sites.count) = site;
    }
    double total_bytes = traffic->dram_read_bytes + traffic->dram_write_bytes;
    if (sites.count == 0 || needed_bytes <= 0 ||
        bytes - needed_bytes < WG_WORTHWHILE_SHARE * total_bytes)
        return;
    struct wg_kernel cured = *analysis->kernel;
    cured.change.reused_sites = reused;
    double cured_us = wg_predict_variant(analysis, &cured);
    if (!(wg_saved_share(analysis, cured_us) >= least_share))
        return;
    struct wg_finding *finding = wg_finding_add(analysis, KEY, SUMMARY, sites, kernel);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(analysis, sites);
    wg_finding_set_array(analysis, array, finding);
    finding->description = wg_format("%s move %.0f MB through DRAM, where %.0f MB would do",
                                     accesses, bytes / 1e6, needed_bytes / 1e6);
    finding->cures = WG_CURE(TILE);
    finding->saving_is_bound = true;
    wg_finding_price(analysis, cured_us, finding);
    if (follows_data(&analysis->walks[wg_worst_site(analysis, sites)])) {
        finding->cures = WG_CURE(REORDER);
        finding->verdict = WG_VERDICT_INHERENT;
        finding->advice =
            wg_format("The data decides which rows are used. Sort the work by row, so "
                      "that the uses of each come together.");
        return;
    }
    finding->advice = wg_format("Bring the uses of each element together: order the grid so that "
                                "blocks that share data run one after another, or keep the data in "
                                "registers or shared memory and loop over its uses.");
}

static void find_in_shape(const struct wg_kernel_analysis *analysis,
                          struct wg_kernel_report *kernel)
{
    struct wg_sites sites = {0};
    for (size_t site = 0; site < analysis->trace->site_count; site++)
        if (analysis->trace->sites[site].access == WG_ACCESS_LOAD && is_coalesced(analysis, site))
            *WG_APPEND(sites.items, sites.count) = site;
    struct wg_finding *finding = wg_finding_add(analysis, KEY, SUMMARY, sites, kernel);
    free(sites.items);
    finding->cures = WG_CURE(BLOCK_SHAPE);
    finding->description = wg_format("threads that load the same data are in different blocks");
    finding->advice = wg_shape_advice(analysis->geometry, analysis->ranking.shapes->block);
    wg_finding_price(analysis, analysis->ranking.shapes[0].predicted_us, finding);
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    if (analysis->unpriced)
        return;
    double least_share = wg_least_share(analysis, WG_WORTHWHILE_SHARE);
    if (wg_shape_matters(analysis, kernel) && analysis->ranking.best_saves_traffic) {
        find_in_shape(analysis, kernel);
        /* Rewriting the kernel must be clearly better than launching it differently. */
        least_share += wg_saved_share(analysis, analysis->ranking.shapes[0].predicted_us);
    }
    for (size_t array = 0; array < analysis->arrays.count; array++)
        find_in_array(analysis, array, least_share, kernel);
}

const struct wg_limit wg_limit_poor_reuse = {find};
