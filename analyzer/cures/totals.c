#include "analyzer/cures/totals.h"

#include <math.h>

bool wg_stores_a_total(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_site *at = &analysis->trace->sites[site];
    struct wg_winner step = analysis->walks[site].steps.along[WG_LOOP];
    return at->space == WG_SPACE_GLOBAL && at->access == WG_ACCESS_STORE && wg_is_steady(step) &&
           step.value == 0;
}

bool wg_store_totals_once(const struct wg_kernel_analysis *analysis, struct wg_variant *variant)
{
    const struct wg_geometry *geometry = &variant->kernel.geometry;
    double warps = (double)wg_geometry_blocks(geometry) * wg_geometry_warps(geometry);
    bool has_totals = false;
    for (size_t site = 0; site < variant->trace.site_count; site++) {
        if (!wg_stores_a_total(analysis, site))
            continue;
        has_totals = true;
        wg_variant_thin_site(variant, site,
                             fmax(1, (double)variant->trace.sites[site].requests / warps));
    }
    return has_totals;
}
