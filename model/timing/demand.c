#include "model/timing/demand.h"

#include <math.h>

#include "base/memory.h"
#include "model/traffic/local_memory.h"

static void count_instructions(const struct wg_listing *listing, struct wg_demand *demand,
                               struct wg_site_usage *sites)
{
    for (size_t i = 0; i < listing->count; i++) {
        const struct wg_listing_step *step = &listing->steps[i];
        const struct wg_instruction *instruction = &step->instruction;
        demand->issued[instruction->unit] +=
            step->count *
            (1 + (instruction->is_double_pass && instruction->unit == WG_UNIT_MULTIPLY));
        for (unsigned slot = 0; slot < WG_OPERAND_SLOTS; slot++)
            demand->register_reads +=
                instruction->reads[slot].is_kept ? 0 : step->count * instruction->reads[slot].words;
        demand->loaded_words += step->count * fmax(0, instruction->loaded_words - 1);
        demand->address_passes += step->count * step->address_passes;
        demand->instructions += step->count;
        demand->shared_wavefronts += step->wavefronts;
        if (step->site != WG_NO_SITE) {
            sites[step->site].bypasses_l1 = instruction->bypasses_l1;
            sites[step->site].is_float_atomic = instruction->is_float_atomic;
        }
    }
}

static void mark_passing_stores(const struct wg_listing *listing, struct wg_site_usage *sites)
{
    unsigned pending = 0; /* The scoreboard of the latest load, as a mask. */
    for (const struct wg_listing_step *step = listing->steps;
         step < listing->steps + listing->count; step++) {
        const struct wg_instruction *instruction = &step->instruction;
        if (step->count > 0)
            pending &= ~instruction->awaited_scoreboards;
        if (step->site == WG_NO_SITE)
            continue;
        if (instruction->access == WG_ACCESS_STORE)
            sites[step->site].passes_load = pending != 0;
        else if (instruction->result_scoreboard < WG_SCOREBOARDS)
            pending = 1U << instruction->result_scoreboard;
    }
}

static void mark_closing_sites(const struct wg_listing *listing, double warps,
                               struct wg_site_usage *sites)
{
    const double looping_runs = 4;
    size_t last = listing->count;
    while (last > 0 && !(listing->steps[last - 1].count > looping_runs * warps &&
                         listing->steps[last - 1].site != WG_NO_SITE))
        last--;
    for (size_t i = last; last > 0 && i < listing->count; i++)
        if (listing->steps[i].site != WG_NO_SITE)
            sites[listing->steps[i].site].closes_warp = true;
}

/* A round is the loads that are in flight together, so that the warp waits only once. */
static double count_rounds(const struct wg_listing *listing, const struct wg_trace *trace,
                           struct wg_site_usage *sites)
{
    double rounds = 0, open = 0;
    bool has_waited = true;
    unsigned scoreboards = 0;
    for (size_t i = 0; i < listing->count; i++) {
        const struct wg_listing_step *step = &listing->steps[i];
        const struct wg_instruction *instruction = &step->instruction;
        bool waits = instruction->awaited_scoreboards & scoreboards ||
                     instruction->unit == WG_UNIT_ASYNC_WAIT || instruction->jump < 0;
        /* A wait on a rare path leaves the common path to wait for itself. */
        if (waits && step->count >= 0.4 * open) {
            rounds += open;
            has_waited |= open > 0;
            open = scoreboards = 0;
        }
        if (step->site != WG_NO_SITE && (instruction->result_scoreboard < WG_SCOREBOARDS ||
                                         trace->sites[step->site].access == WG_ACCESS_ASYNC)) {
            /* The first load of a loop comes after the wait of the trip before. */
            sites[step->site].starts_round = has_waited || step->count > 2 * open;
            open =
                fmax(open, trace->sites[step->site].requests * sites[step->site].critical_factor);
            scoreboards |= 1U << instruction->result_scoreboard;
            has_waited = false;
        }
    }
    return rounds + open;
}

static void replay_caches(struct wg_cache_sim sim, struct wg_demand *demand,
                          struct wg_site_usage *sites)
{
    const struct wg_trace *trace = sim.kernel->trace;
    double warps = demand->blocks * demand->block_warps;
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        sim.warp_requests +=
            wg_site_is_spill(site) ? 0 : site->requests / warps * sites[i].critical_factor;
        if (site->space == WG_SPACE_GLOBAL && site->access == WG_ACCESS_STORE)
            demand->warp_stores += site->requests / warps;
    }
    sim.warp_requests = fmax(sim.warp_requests, 1);
    wg_simulate_l1(&sim, sites);
    demand->footprint_bytes = wg_simulate_l2(&sim, sites);
    wg_local_spill_to_dram(&sim, demand->footprint_bytes, sites);
    for (size_t i = 0; i < trace->site_count; i++)
        wg_flow_add(&demand->flow, &sites[i].flow, 1);
    demand->hot_spot = wg_find_hot_spot(trace, sites);
    demand->atomic_window_bytes = wg_atomic_window_bytes(&sim);
}

struct wg_demand wg_demand_create(const struct wg_kernel *kernel, const struct wg_listing *listing,
                                  const struct wg_device *device,
                                  const struct wg_parameters *parameters,
                                  struct wg_demand_limits limits, struct wg_site_usage *sites)
{
    const struct wg_trace *trace = kernel->trace;
    struct wg_demand demand = {
        .blocks = wg_geometry_blocks(&kernel->geometry),
        .block_warps = wg_geometry_warps(&kernel->geometry),
    };
    demand.resident_blocks =
        fmin(limits.warp_slots / (double)demand.block_warps, limits.block_slots);
    double warps = demand.blocks * demand.block_warps;
    count_instructions(listing, &demand, sites);
    mark_passing_stores(listing, sites);
    mark_closing_sites(listing, warps, sites);
    wg_survey_blocks(trace, sites);
    demand.warp_rounds = count_rounds(listing, trace, sites) / warps;
    replay_caches((struct wg_cache_sim){kernel, device, parameters, demand.resident_blocks, 0,
                                        demand.warp_rounds},
                  &demand, sites);

    uint32_t coarsening = kernel->change.coarsening > 1 ? kernel->change.coarsening : 1;
    demand.blocks = ceil(demand.blocks / coarsening);
    demand.warp_stores *= coarsening;
    demand.simulation = wg_simulation_create(
        listing, trace, sites,
        (struct wg_sm_share){ceil(demand.blocks / device->sm_count), warps, demand.block_warps,
                             limits.warp_slots, limits.block_slots, coarsening,
                             kernel->change.rounds_ahead, limits.budget});
    return demand;
}

void wg_demand_clear(struct wg_demand *demand)
{
    wg_simulation_clear(&demand->simulation);
    *demand = (struct wg_demand){0};
}
