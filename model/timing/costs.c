#include "model/timing/costs.h"

#include <math.h>

/* How far apart in time stores to neighbouring places arrive, each from 0 towards 1. */
struct scatter {
    double drift;    /* Warps that loop drift apart. */
    double lateness; /* The more stores wait in an SM, the later the last of them leaves. */
};

static struct scatter scatter_of(const struct wg_demand *demand, const struct wg_device *device,
                                 const struct wg_parameters *p)
{
    double blocks = fmin(demand->resident_blocks, ceil(demand->blocks / device->sm_count));
    double rounds = fmax(1, demand->warp_rounds);
    double depth = blocks * demand->block_warps * demand->warp_stores / rounds;
    return (struct scatter){1 - 1 / sqrt(rounds), depth / (depth + p->dram_store_depth)};
}

/* Warps of one block that share a line do little harm until they drift apart. Those that load
 * nothing keep in step, and their stores mostly meet before L2. */
static double sharing_cycles(const struct wg_demand *demand, struct scatter scatter,
                             double write_share, const struct wg_parameters *p)
{
    const struct wg_flow *flow = &demand->flow;
    double near_share = (1 + 3 * scatter.drift) / 4;
    double split = (flow->dram_split_far + near_share * flow->dram_split_near) * sqrt(write_share) *
                   scatter.lateness * (demand->warp_rounds > 0 ? 1 : 2 * scatter.lateness);
    double contested = flow->dram_contested_far + near_share * flow->dram_contested_near;
    return (split * p->dram_split_cycles + contested * p->dram_contested_cycles) *
           (1 + scatter.drift);
}

static void cost_dram(const struct wg_demand *demand, struct scatter scatter,
                      const struct wg_parameters *p, struct wg_costs *costs)
{
    const struct wg_flow *flow = &demand->flow;
    double reading =
        flow->dram_read_bytes / WG_DRAM_FETCH_BYTES * p->dram_read_cycles +
        (flow->dram_read_lone_fetches + flow->dram_read_late_lines / 3) * p->dram_read_lone_cycles;
    double writing = flow->dram_write_sectors * p->dram_write_cycles +
                     flow->dram_write_gaps * p->dram_write_gap_cycles +
                     flow->dram_write_lone_lines * p->dram_write_lone_cycles;
    /* The bus turns around between reads and writes, and more often when the writes are scattered
     * in time. */
    double writes = writing / fmax(reading + writing, 1);
    double turning = 2 * sqrt(writes * (1 - writes)) *
                     (p->dram_turn_share +
                      2 * writes * p->dram_scatter_share * (scatter.lateness + scatter.drift));
    costs->dram_writing =
        (writing * (1 + turning) + sharing_cycles(demand, scatter, writes, p)) / demand->blocks;
    costs->of[WG_RESOURCE_DRAM] = reading * (1 + turning) / demand->blocks + costs->dram_writing;
}

static double hot_cycles(const struct wg_hot_spot *spot, const struct wg_parameters *p)
{
    return fmax(spot->float_passes * p->hot_float_cycles,
                spot->passes * p->hot_pass_cycles + spot->sectors * p->hot_sector_cycles);
}

static double atomic_cycles(const struct wg_demand *demand, double sm_count,
                            const struct wg_parameters *p)
{
    const struct wg_flow *flow = &demand->flow;
    double all = flow->atomic_sectors * p->atomic_sector_cycles +
                 flow->atomic_missed_sectors * p->atomic_miss_cycles;
    /* The fewer lines there are, the less evenly they fall on the slices of L2. */
    double window = demand->atomic_window_bytes;
    all *= window > 0 ? 1 + sqrt(p->atomic_uneven_bytes / fmax(window, p->atomic_uneven_bytes)) : 1;
    return fmax(all, hot_cycles(&demand->hot_spot, p) * sm_count);
}

/* L2 has a way in, a way out, and tags that both share with the traffic of DRAM. */
static double l2_cycles(const struct wg_demand *demand, double sm_count,
                        const struct wg_parameters *p)
{
    const struct wg_flow *flow = &demand->flow;
    double out = flow->l2_read_pairs * p->l2_read_cycles;
    double in = flow->l2_write_sectors * p->l2_write_sector_cycles +
                flow->local_write_sectors * p->local_write_cycles +
                flow->l2_write_partial_lines * p->l2_write_partial_cycles +
                flow->l2_write_shared_lines * p->l2_write_shared_cycles +
                flow->l2_write_again_lines * p->l2_write_again_cycles +
                flow->l2_write_waiting_lines * p->l2_write_waiting_cycles +
                flow->l2_read_lines * p->l2_request_cycles;
    double tags = flow->l2_read_lines * p->l2_tag_read_cycles +
                  flow->l2_write_lines * p->l2_tag_write_cycles +
                  flow->l2_write_crowd * p->l2_tag_crowd_cycles +
                  flow->l2_write_late_lines * p->l2_tag_late_cycles +
                  flow->dram_read_fetches * p->l2_tag_fill_cycles;
    double hot = demand->hot_spot.stored_pairs * p->hot_store_cycles * sm_count;
    return fmax(fmax(out, in), fmax(tags, hot));
}

static double issue_cycles(const struct wg_demand *demand, const struct wg_parameters *p)
{
    const double *issued = demand->issued;
    double slots = demand->instructions + demand->loaded_words;
    double integers =
        fmax(fmax(issued[WG_UNIT_INTEGER], issued[WG_UNIT_UNIFORM]), issued[WG_UNIT_MULTIPLY]) *
        p->integer_cycles;
    double fp32 = (issued[WG_UNIT_FP32] + issued[WG_UNIT_MULTIPLY]) * p->fp32_cycles / 2;
    return fmax(fmax(slots, integers), fmax(fp32, demand->register_reads / WG_REGISTER_BANKS));
}

struct wg_costs wg_costs_of_block(const struct wg_demand *demand, const struct wg_device *device,
                                  const struct wg_parameters *p)
{
    const double *issued = demand->issued;
    double per_scheduler = 1 / (WG_SCHEDULERS * demand->blocks);
    struct wg_costs costs = {0};
    costs.of[WG_RESOURCE_ISSUE] = issue_cycles(demand, p) * per_scheduler;
    costs.of[WG_RESOURCE_FP64] = issued[WG_UNIT_FP64] * p->fp64_cycles * per_scheduler;
    costs.of[WG_RESOURCE_SPECIAL] = issued[WG_UNIT_SPECIAL] * p->special_cycles * per_scheduler;
    costs.of[WG_RESOURCE_CONSTANT] = demand->address_passes * p->constant_cycles * per_scheduler;
    costs.of[WG_RESOURCE_L1] = demand->flow.l1_cycles * p->l1_cycles / demand->blocks;
    costs.of[WG_RESOURCE_SHARED] = demand->shared_wavefronts * p->l1_cycles / demand->blocks;
    costs.of[WG_RESOURCE_DISPATCH] = p->dispatch_cycles;
    costs.of[WG_RESOURCE_ATOMIC] = atomic_cycles(demand, device->sm_count, p) / demand->blocks;
    costs.closing = hot_cycles(&demand->hot_spot, p) * demand->hot_spot.closing_share *
                    device->sm_count / demand->blocks;
    costs.of[WG_RESOURCE_L2] = l2_cycles(demand, device->sm_count, p) / demand->blocks;
    cost_dram(demand, scatter_of(demand, device, p), p, &costs);
    return costs;
}
