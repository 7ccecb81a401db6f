#include "model/simulation/simulation.h"

#include <math.h>

#include "base/memory.h"
#include "model/simulation/rare_code.h"
#include "model/traffic/lone_warp.h"

enum {
    FEWEST_WAVES = 3,
    MOST_WAVES = 8,
    FEWEST_TRIPS = 4,
    AMPLE_TRIPS = 32,
    MOST_TRIPS = 256,
};

/* Whole waves, and then the same last one as the launch has. */
static uint32_t simulated_blocks(const struct wg_sm_share *share, const struct wg_code_tree *tree)
{
    double resident = wg_share_resident(share);
    double waves = share->budget /
                   (resident * share->block_warps * wg_path_length(tree->regions, AMPLE_TRIPS));
    waves = floor(fmax(FEWEST_WAVES, fmin(waves, MOST_WAVES)));
    return (uint32_t)fmin(share->blocks, waves * resident + fmod(share->blocks, resident));
}

static struct wg_paths plan_paths(const struct wg_sm_share *share, const struct wg_code_tree *tree,
                                  const struct wg_unevenness *unevenness, const bool *is_entered,
                                  uint32_t blocks, double budget)
{
    double warps = (double)blocks * share->block_warps, trips = MOST_TRIPS;
    while (trips > FEWEST_TRIPS && warps * wg_path_length(tree->regions, trips) > budget)
        trips = floor(0.8 * trips);
    return wg_paths_create(tree, unevenness, is_entered, blocks, share->block_warps, trips);
}

/* The sample seldom holds the longest warp, so the longest that it does hold is stretched. */
static struct wg_paths plan_stretched(const struct wg_sm_share *share, const struct wg_trace *trace,
                                      const struct wg_code_tree *tree,
                                      const struct wg_unevenness *unevenness)
{
    const double telling_stretch = share->blocks > wg_share_resident(share) ? 1.3 : 1.05;
    double stretch = trace->longest_warp_requests / fmax(1, unevenness->longest_requests);
    if (stretch < telling_stretch)
        return (struct wg_paths){0};
    size_t sites = unevenness->site_count, warps = share->block_warps;
    struct wg_unevenness own = *unevenness;
    WG_AUTO_FREE float *factors = own.factors =
        wg_duplicate(unevenness->factors + unevenness->longest_warp / warps * warps * sites,
                     warps * sites, sizeof(float));
    float *longest = factors + unevenness->longest_warp % warps * sites;
    WG_AUTO_FREE bool *is_known = own.is_known =
        wg_duplicate(unevenness->is_known, sites, sizeof(bool));
    for (size_t site = 0; site < sites; site++) {
        longest[site] += (float)(own.growths[site] * (stretch - 1) * own.longest_requests);
        is_known[site] |= own.growths[site] > 0;
    }
    return plan_paths(share, tree, &own, NULL, 1, share->budget / 2);
}

static struct wg_paths plan_rare(const struct wg_sm_share *share, const struct wg_code_tree *tree,
                                 size_t sites, uint32_t blocks)
{
    WG_AUTO_FREE bool *is_entered = wg_rare_regions_find(tree, (double)blocks * share->block_warps);
    if (!is_entered)
        return (struct wg_paths){0};
    WG_AUTO_FREE bool *none = wg_allocate(sites, sizeof *none);
    return plan_paths(share, tree, &(struct wg_unevenness){.is_known = none}, is_entered, 1,
                      share->budget / 2);
}

struct wg_simulation wg_simulation_create(const struct wg_listing *listing,
                                          const struct wg_trace *trace,
                                          const struct wg_site_usage *sites,
                                          struct wg_sm_share share)
{
    struct wg_simulation simulation = {.share = share};
    simulation.operations =
        wg_operations_create(listing, trace, sites, share.coarsening, &simulation.operation_count);
    struct wg_code_tree tree = wg_code_tree_create(listing, simulation.operations,
                                                   simulation.operation_count, share.grid_warps);
    uint32_t blocks = simulated_blocks(&share, &tree);
    struct wg_unevenness unevenness = wg_unevenness_create(trace, &share, blocks);
    simulation.paths = plan_paths(&share, &tree, &unevenness, NULL, blocks, share.budget);
    simulation.stragglers[0] = plan_stretched(&share, trace, &tree, &unevenness);
    if (simulation.stragglers[0].blocks > 0) {
        WG_AUTO_FREE struct wg_site_usage *own = wg_lone_warp_usage(trace, sites);
        simulation.lone_operations =
            wg_operations_create(listing, trace, own, share.coarsening, &(size_t){0});
    }
    simulation.stragglers[1] = plan_rare(&share, &tree, trace->site_count, blocks);
    wg_unevenness_clear(&unevenness);
    free(tree.regions);
    return simulation;
}

void wg_simulation_clear(struct wg_simulation *simulation)
{
    free(simulation->operations);
    free(simulation->lone_operations);
    wg_paths_clear(&simulation->paths);
    for (size_t i = 0; i < WG_COUNT(simulation->stragglers); i++)
        wg_paths_clear(&simulation->stragglers[i]);
    *simulation = (struct wg_simulation){0};
}

static double wave_start(const struct wg_sm_run *run, uint32_t wave, uint32_t resident,
                         uint32_t blocks)
{
    double sum = 0, count = 0;
    for (uint32_t block = wave * resident; block < blocks && count < resident; block++, count++)
        sum += run->block_starts[block];
    return wave ? sum / count : 0;
}

struct wg_critical_paths wg_simulation_run(const struct wg_simulation *simulation,
                                           const struct wg_delays *cycles,
                                           struct wg_step_stalls *stalls)
{
    const struct wg_sm_share *share = &simulation->share;
    struct wg_sm_work work = {simulation->operations, simulation->operation_count,
                              &simulation->paths,     share->warp_slots,
                              share->block_slots,     share->rounds_ahead};
    struct wg_critical_paths paths = {0};
    struct wg_sm_run run = wg_sm_simulate(&work, cycles, stalls);
    uint32_t resident = wg_share_resident(share), blocks = simulation->paths.blocks;
    double tail_start = wave_start(&run, (blocks - 1) / resident, resident, blocks);
    wg_critical_path_add(&run.log, run.end, 0, tail_start, 1, &paths.body);
    wg_critical_path_add(&run.log, run.end, tail_start, INFINITY, 1, &paths.tail);
    if (share->blocks > blocks) {
        uint32_t last = blocks / resident - 1, first = last < 4 ? 1 : 2;
        wg_critical_path_add(&run.log, run.end, wave_start(&run, first, resident, blocks),
                             wave_start(&run, last, resident, blocks),
                             (share->blocks - blocks) / resident / (last - first), &paths.body);
    }
    wg_sm_run_clear(&run);
    for (size_t i = 0; i < WG_COUNT(simulation->stragglers); i++) {
        work.paths = &simulation->stragglers[i];
        work.operations = i == 0 ? simulation->lone_operations : simulation->operations;
        if (work.paths->blocks == 0)
            continue;
        struct wg_delays own = {0};
        run = wg_sm_simulate(&work, cycles, NULL);
        wg_critical_path_add(&run.log, run.end, 0, INFINITY, 1, &own);
        wg_sm_run_clear(&run);
        if (wg_delays_total(&own, cycles, 0) > wg_delays_total(&paths.straggler, cycles, 0))
            paths.straggler = own;
    }
    return paths;
}
