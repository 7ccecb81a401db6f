#include "analyzer/findings/cost.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/traffic/coalescing.h"

static int compare_offset(const void *offset, const void *count)
{
    int64_t a = *(const int64_t *)offset, b = ((const struct wg_count *)count)->offset;
    return WG_COMPARE(a, b);
}

/* CUPTI's counts for a site's instruction, or NULL. */
static const struct wg_count *count_of(const struct wg_kernel_analysis *analysis, size_t site)
{
    if (analysis->kernel->count_count == 0)
        return NULL;
    return bsearch(&analysis->trace->sites[site].offset, analysis->kernel->counts,
                   analysis->kernel->count_count, sizeof(struct wg_count), compare_offset);
}

static struct wg_cost sampled_wavefronts(const struct wg_kernel_analysis *analysis, size_t site)
{
    enum { MAX_REQUESTS = 64 };
    size_t first = analysis->by_site.starts[site],
           count = analysis->by_site.starts[site + 1] - first;
    size_t picks = MIN(count, MAX_REQUESTS);
    struct wg_cost cost = {.requests = (double)analysis->trace->sites[site].requests};
    for (size_t i = 0; i < picks; i++) {
        struct wg_coalescing shape;
        wg_coalesce_request(analysis->trace,
                            analysis->by_site.items[first + wg_spread(i, picks, count)].request,
                            &shape);
        cost.sectors += shape.wavefronts * cost.requests / (double)picks;
        cost.ideal_sectors += shape.ideal_wavefronts * cost.requests / (double)picks;
    }
    return cost;
}

struct wg_cost wg_site_cost(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_site *at = &analysis->trace->sites[site];
    const struct wg_count *count = count_of(analysis, site);
    double requests = (double)at->requests;
    if (at->space == WG_SPACE_GLOBAL)
        return (struct wg_cost){requests, (double)at->sectors, (double)at->ideal_sectors};
    if (at->space == WG_SPACE_LOCAL) {
        double sectors = (double)at->lanes * at->width_bytes / WG_SECTOR_BYTES;
        return (struct wg_cost){requests, count ? (double)count->local_sectors : sectors, 0};
    }
    if (count && count->wavefronts > 0)
        return (struct wg_cost){requests, (double)count->wavefronts,
                                (double)count->ideal_wavefronts};
    return sampled_wavefronts(analysis, site);
}

double wg_site_weight(const struct wg_kernel_analysis *analysis, size_t site)
{
    /* L1 can merge loads, but every sector of a store goes to L2. */
    enum { STORE_WEIGHT = 4 };
    struct wg_cost cost = wg_site_cost(analysis, site);
    return (cost.sectors - cost.ideal_sectors) *
           (wg_site_writes(&analysis->trace->sites[site]) ? STORE_WEIGHT : 1);
}
