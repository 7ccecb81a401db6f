/* What one site weighs in a finding. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* For shared memory, wavefronts in place of sectors. Local memory has an ideal of 0. */
struct wg_cost {
    double requests, sectors, ideal_sectors;
};

struct wg_cost wg_site_cost(const struct wg_kernel_analysis *analysis, size_t site);

/* Its excess, by which sites are ranked. A store outweighs a load. */
double wg_site_weight(const struct wg_kernel_analysis *analysis, size_t site);

/* Of a global site. */
static inline double wg_excess_sectors(const struct wg_site *site)
{
    return site->sectors > site->ideal_sectors ? (double)(site->sectors - site->ideal_sectors) : 0;
}
