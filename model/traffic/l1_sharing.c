#include "model/traffic/l1_sharing.h"

#include <math.h>

/* What L1 and shared memory have together, beyond the largest carve-out. */
enum { SMALLEST_L1_BYTES = 28 << 10 };

/* With so many more stores in a round, loads no longer keep the warps apart. */
enum { PACED_STORES = 9 };

double wg_l1_capacity_bytes(const struct wg_cache_sim *sim)
{
    const struct wg_geometry *geometry = &sim->kernel->geometry;
    double needed = (double)sim->resident_blocks *
                    (geometry->shared_bytes + sim->device->reserved_shared_bytes_per_block);
    double carveout =
        fmin(fmax(needed, geometry->carveout_bytes), sim->device->shared_bytes_per_sm);
    return (sim->device->shared_bytes_per_sm + SMALLEST_L1_BYTES - carveout) *
           sim->parameters->l1_capacity_share;
}

/* Warps that wait for loads come to the store queue at different times, unless each stays long. */
double wg_l1_intrusion_share(const struct wg_cache_sim *sim)
{
    const struct wg_trace *trace = sim->kernel->trace;
    double loads = 0, stores = 1;
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        if (site->space == WG_SPACE_GLOBAL)
            *(site->access == WG_ACCESS_STORE ? &stores : &loads) +=
                site->requests * fmax(1, site->width_bytes / 4.0);
    }
    double paced = fmin(1, loads / stores);
    double warps = (double)wg_geometry_blocks(&sim->kernel->geometry) *
                   wg_geometry_warps(&sim->kernel->geometry);
    double further_stores = fmax(0, stores / warps / fmax(1, sim->warp_rounds) - 1);
    return paced * fmin(1, further_stores / PACED_STORES) + (1 - paced);
}

/* The schedulers prefer old warps. Where a few of those keep L1 busy the others hardly run, and
 * so do not push out their lines. */
double wg_l1_running_share(const struct wg_cache_sim *sim)
{
    const struct wg_trace *trace = sim->kernel->trace;
    double cycles = 0;
    for (const struct wg_site *site = trace->sites; site < trace->sites + trace->site_count; site++)
        if (site->space == WG_SPACE_GLOBAL && site->access == WG_ACCESS_LOAD)
            cycles += fmax(site->requests, site->lines * sim->parameters->l1_tag_cycles);
    double blocks = (double)wg_geometry_blocks(&sim->kernel->geometry);
    double resident = fmin(sim->resident_blocks, blocks / sim->device->sm_count);
    double round_cycles = cycles / blocks * resident / fmax(1, sim->warp_rounds);
    return fmin(1, sim->parameters->l1_fair_cycles / fmax(1, round_cycles));
}
