#include "model/timing/costs.h"

#include "model/timing/p_norm.h"

/* Warps that loop drift apart: 0 for a single round, and towards 1 for many. */
static double drift_of(const struct wg_wave *wave)
{
    return 1 - 1 / sqrt(fmax(1, wave->rounds));
}

/* The more stores wait in an SM, the further apart in time neighbouring ones arrive: from 0
 * towards 1. */
static double lateness_of(const struct wg_wave *wave, double half_depth)
{
    double depth = wave->resident * wave->demand->block_warps * wave->demand->warp_stores /
                   fmax(1, wave->rounds);
    return wave->rounds > 0 ? depth / (depth + half_depth) : 0.8;
}

/* Warps that load nothing and store little keep in step, and their stores meet before L2. */
static double split_share(const struct wg_wave *wave)
{
    double stores = pow(wave->demand->warp_stores / wave->p->split_unpaced_stores, 3);
    return wave->rounds > 0 ? 1 : stores / (1 + stores);
}

/* Warps of one block that share a line do less harm than strangers, until they drift apart. */
static double sharers(double near, double far, double near_share, double drift)
{
    return far + near * (near_share + (1 - near_share) * drift);
}

static double sharing_cycles(const struct wg_wave *wave, double write_share)
{
    const struct wg_parameters *p = wave->p;
    const struct wg_flow *flow = &wave->demand->flow;
    double drift = drift_of(wave);
    double split = sharers(flow->dram_split_near, flow->dram_split_far, p->split_near_share, drift);
    double contested = sharers(flow->dram_contested_near, flow->dram_contested_far,
                               p->contested_near_share, drift);
    if (split > 0)
        split *= split_share(wave) * lateness_of(wave, p->dram_split_depth) *
                 pow(write_share, p->dram_split_exponent);
    return split * p->dram_split_sector_cycles * (1 + p->split_drift_share * drift) +
           contested * p->dram_contested_cycles * (1 + p->contested_drift_share * drift);
}

static void cost_dram(const struct wg_wave *wave, struct wg_costs *costs)
{
    const struct wg_parameters *p = wave->p;
    const struct wg_demand *demand = wave->demand;
    const struct wg_flow *flow = &demand->flow;
    /* Each counts as a fetch, but has half the bytes. */
    double lone_sectors =
        2 * fmax(0, flow->dram_read_fetches - flow->dram_read_bytes / WG_DRAM_FETCH_BYTES);
    double reading = (flow->dram_read_fetches - lone_sectors) * p->dram_read_cycles +
                     lone_sectors * p->dram_fill_cycles +
                     flow->dram_read_half_lines * p->dram_read_half_line_cycles +
                     flow->dram_read_lone_fetches * p->dram_read_lone_cycles +
                     flow->dram_read_late_lines * p->dram_read_late_cycles;
    double writing = flow->dram_write_sectors * p->dram_write_cycles +
                     flow->dram_write_gaps * p->dram_write_gap_cycles +
                     flow->dram_write_lone_lines * p->dram_write_lone_cycles;
    /* The bus turns around between reads and writes, and more often when the writes are scattered
     * in time. */
    double writes = writing / fmax(reading + writing, 1), reads = 1 - writes;
    double mixing = writes / (writes + p->dram_write_knee) * reads / (reads + p->dram_read_knee);
    double scatter = p->dram_depth_share * lateness_of(wave, p->dram_depth) +
                     p->dram_drift_share * drift_of(wave);
    double turning = mixing * (p->dram_turn_share + 2 * writes * scatter);
    costs->dram_reading = reading * (1 + turning) / demand->blocks;
    costs->dram_writing = (writing * (1 + turning) + sharing_cycles(wave, writes)) / demand->blocks;
    costs->of[WG_RESOURCE_DRAM] = costs->dram_reading + costs->dram_writing;
}

static double atomic_cycles(const struct wg_wave *wave, double sm_count)
{
    const struct wg_parameters *p = wave->p;
    const struct wg_flow *flow = &wave->demand->flow;
    const struct wg_hot_spot *spot = &wave->demand->hot_spot;
    double all = flow->atomic_lines * p->atomic_line_cycles +
                 flow->atomic_sectors * p->atomic_sector_cycles +
                 flow->atomic_wide_sectors * p->atomic_wide_cycles +
                 flow->atomic_missed_sectors * p->atomic_miss_cycles;
    /* The fewer lines there are, the less evenly they fall on the slices of L2. */
    double window = wave->demand->atomic_window_bytes;
    all *= window > 0 ? 1 + sqrt(p->atomic_uneven_bytes / fmax(window, p->atomic_uneven_bytes)) : 1;
    double hot = fmax(spot->float_passes * p->hot_float_cycles,
                      spot->passes * p->hot_pass_cycles + spot->sectors * p->hot_sector_cycles);
    return fmax(all, hot * sm_count);
}

/* L2 has a way in, a way out, and tags that both share with the traffic of DRAM. */
static void cost_l2(const struct wg_wave *wave, struct wg_costs *costs)
{
    const struct wg_parameters *p = wave->p;
    const struct wg_flow *flow = &wave->demand->flow;
    double spilled = flow->local_write_sectors * p->local_write_share;
    double written = flow->l2_write_sectors + spilled;
    double unmerged =
        1 / (1 + p->l2_merge_share * flow->l2_read_crowd / fmax(1, flow->l2_read_lines));
    double out = unmerged * flow->l2_read_pairs * p->l2_read_cycles;
    double in = written * p->l2_write_sector_cycles + flow->l2_far_fetches * p->l2_far_cycles +
                flow->l2_write_lone_lines * p->l2_write_lone_cycles +
                flow->l2_write_partial_lines * p->l2_write_partial_cycles +
                flow->l2_write_shared_lines * p->l2_write_shared_cycles +
                flow->l2_write_again_lines * p->l2_write_again_cycles +
                flow->l2_write_waiting_lines * p->l2_write_waiting_cycles +
                (flow->dram_split_near + flow->dram_split_far) * split_share(wave) *
                    p->l2_write_split_cycles +
                unmerged * flow->l2_read_lines * p->l2_request_cycles;
    double tags = unmerged * flow->l2_read_lines * p->l2_tag_read_cycles +
                  (flow->l2_write_lines + spilled / 4) * p->l2_tag_write_cycles +
                  flow->l2_write_partial_lines * p->l2_tag_partial_cycles +
                  flow->l2_write_shared_lines * p->l2_tag_shared_cycles +
                  flow->l2_write_crowd * p->l2_tag_crowd_cycles +
                  flow->dram_split_near * p->l2_tag_split_near_cycles +
                  flow->dram_split_far * p->l2_tag_split_far_cycles +
                  flow->dram_contested_far * p->l2_tag_contested_cycles +
                  flow->l2_write_late_lines * p->l2_tag_late_cycles +
                  flow->dram_read_fetches * p->l2_tag_fill_cycles +
                  flow->dram_write_sectors * p->l2_tag_evict_cycles;
    costs->of[WG_RESOURCE_L2] = WG_P_NORM(p->l2_sharpness, out, in, tags) / wave->demand->blocks;
    costs->port = (flow->l2_read_sectors * p->port_read_cycles + written * p->port_write_cycles) /
                  wave->demand->blocks;
}

static double issue_cycles(const struct wg_demand *demand, const struct wg_parameters *p)
{
    const double *issued = demand->issued;
    double slots = demand->instructions * p->issue_cycles + demand->loaded_words * p->result_cycles;
    double integers = fmax(issued[WG_UNIT_INTEGER], issued[WG_UNIT_MULTIPLY]) * p->integer_cycles;
    double operands =
        demand->operand_words * p->operand_cycles + demand->loaded_words * p->result_cycles;
    return fmax(fmax(slots, integers),
                fmax(operands, issued[WG_UNIT_CONSTANT] * p->constant_cycles));
}

struct wg_costs wg_costs_of_block(const struct wg_wave *wave, double sm_count)
{
    const struct wg_parameters *p = wave->p;
    const struct wg_demand *demand = wave->demand;
    const double *issued = demand->issued;
    double per_scheduler = 1 / (WG_SCHEDULERS * demand->blocks);
    struct wg_costs costs = {0};
    costs.of[WG_RESOURCE_ISSUE] = issue_cycles(demand, p) * per_scheduler;
    costs.of[WG_RESOURCE_ATOMIC] = atomic_cycles(wave, sm_count) / demand->blocks;
    costs.of[WG_RESOURCE_FP64] = issued[WG_UNIT_FP64] * p->fp64_cycles * per_scheduler;
    costs.of[WG_RESOURCE_SPECIAL] = issued[WG_UNIT_SPECIAL] * p->special_cycles * per_scheduler;
    costs.of[WG_RESOURCE_L1] = demand->flow.l1_cycles * p->l1_cycles / demand->blocks;
    costs.of[WG_RESOURCE_SHARED] = demand->shared_wavefronts * p->shared_cycles / demand->blocks;
    costs.of[WG_RESOURCE_DISPATCH] = p->dispatch_cycles;
    costs.pipe = costs.of[WG_RESOURCE_L1] + costs.of[WG_RESOURCE_SHARED];
    cost_dram(wave, &costs);
    cost_l2(wave, &costs);
    return costs;
}
