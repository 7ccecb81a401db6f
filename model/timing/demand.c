#include "model/timing/demand.h"

#include <math.h>

#include "base/memory.h"
#include "model/traffic/local_memory.h"

static double total_rounds(const struct wg_schedule *schedule)
{
    double rounds = 0;
    for (size_t i = 0; i < schedule->round_count; i++)
        rounds += schedule->rounds[i].count;
    return rounds;
}

double wg_demand_rounds(const struct wg_demand *demand)
{
    return total_rounds(&demand->schedule);
}

static void count_instructions(const struct wg_listing *listing, struct wg_demand *demand,
                               struct wg_site_usage *sites)
{
    for (size_t i = 0; i < listing->count; i++) {
        const struct wg_listing_step *step = &listing->steps[i];
        demand->issued[step->instruction.unit] +=
            step->count * (1 + step->instruction.is_double_pass);
        demand->operand_words += step->count * step->instruction.operand_words;
        demand->loaded_words += step->count * fmax(0, step->instruction.loaded_words - 1);
        demand->instructions += step->count;
        demand->shared_wavefronts += step->wavefronts;
        if (step->site != WG_NO_SITE) {
            sites[step->site].bypasses_l1 = step->instruction.bypasses_l1;
            sites[step->site].is_float_atomic = step->instruction.is_float_atomic;
        }
    }
}

/* Staged data is written to shared memory and read back, with a barrier between. */
static void stage(const struct wg_kernel *kernel, struct wg_demand *demand)
{
    double requests = 0;
    for (size_t i = 0; kernel->change.staged_sites && i < kernel->trace->site_count; i++) {
        const struct wg_site *site = &kernel->trace->sites[i];
        if (site->space == WG_SPACE_GLOBAL && kernel->change.staged_sites[i]) {
            requests += site->requests;
            demand->shared_wavefronts += 2.0 * site->requests * fmax(1, site->width_bytes / 4.0);
        }
    }
    demand->instructions += 2 * requests;
    demand->schedule.barriers += requests > 0;
}

static void coarsen(struct wg_demand *demand, double factor)
{
    demand->blocks = ceil(demand->blocks / factor);
    demand->warp_stores *= factor;
    /* The copies of the work are independent, so their stalls overlap; their issue slots do not. */
    double issued = demand->instructions / demand->blocks / demand->block_warps;
    demand->schedule.issue_cycles += issued * (1 - 1 / factor);
    for (size_t i = 0; i < demand->schedule.round_count; i++) {
        struct wg_round *round = &demand->schedule.rounds[i];
        round->l2_spread += log(factor);
        round->dram_spread += log(factor);
        round->l1_cycles *= factor;
        round->l2_sectors *= factor;
    }
}

static double longest_warp(const struct wg_trace *trace, const struct wg_site_usage *sites,
                           double warps)
{
    double typical = 0;
    for (size_t i = 0; i < trace->site_count; i++)
        typical += trace->sites[i].requests / warps * sites[i].critical_factor;
    return typical > 0 ? fmax(1, trace->longest_warp_requests / typical) : 1;
}

struct wg_demand wg_demand_create(const struct wg_kernel *kernel, const struct wg_listing *listing,
                                  const struct wg_device *device,
                                  const struct wg_parameters *parameters, uint32_t resident_blocks,
                                  struct wg_site_usage *sites)
{
    const struct wg_trace *trace = kernel->trace;
    struct wg_demand demand = {
        .blocks = wg_geometry_blocks(&kernel->geometry),
        .block_warps = wg_geometry_warps(&kernel->geometry),
        .resident_blocks = resident_blocks,
    };
    double warps = demand.blocks * demand.block_warps;
    count_instructions(listing, &demand, sites);
    wg_survey_blocks(trace, sites);

    /* The simulations need to know how many rounds a warp has, though not yet how long they take.
     */
    struct wg_schedule outline = wg_schedule_create(listing, trace, sites, parameters, warps);
    struct wg_cache_sim sim = {kernel,          device, parameters,
                               resident_blocks, 0,      total_rounds(&outline)};
    free(outline.rounds);
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        /* A spill is known from counts alone, and takes no place in the order of requests. */
        bool is_spill = site->space == WG_SPACE_LOCAL && site->highest_address == 0;
        sim.warp_requests += is_spill ? 0 : site->requests / warps * sites[i].critical_factor;
        if (site->space == WG_SPACE_GLOBAL && site->access == WG_ACCESS_STORE)
            demand.warp_stores += site->requests / warps;
    }
    sim.warp_requests = fmax(sim.warp_requests, 1);
    wg_simulate_l1(&sim, sites);
    demand.footprint_bytes = wg_simulate_l2(&sim, sites);
    wg_local_spill_to_dram(&sim, demand.footprint_bytes, sites);

    for (size_t i = 0; i < trace->site_count; i++)
        wg_flow_add(&demand.flow, &sites[i].flow, 1);
    demand.hot_spot = wg_find_hot_spot(trace, sites);
    demand.atomic_window_bytes = wg_atomic_window_bytes(&sim);
    demand.longest_warp = longest_warp(trace, sites, warps);
    demand.schedule = wg_schedule_create(listing, trace, sites, parameters, warps);
    stage(kernel, &demand);
    if (kernel->change.coarsening > 1)
        coarsen(&demand, kernel->change.coarsening);
    return demand;
}

void wg_demand_clear(struct wg_demand *demand)
{
    free(demand->schedule.rounds);
    *demand = (struct wg_demand){0};
}
