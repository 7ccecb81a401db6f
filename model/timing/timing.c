/* docs/model.md has the equations. */
#include "model/timing/timing.h"

#include <math.h>
#include <string.h>

#include "model/timing/costs.h"
#include "model/timing/p_norm.h"

/* The waves before the last, or the last. */
struct part {
    const struct wg_delays *path;
    double blocks; /* On an average SM. */
    struct wg_costs costs;
};

/* `rate` is in blocks per cycle and SM. A third of the time in DRAM's queues is random. */
static struct wg_delays delays_at(const struct wg_parameters *p, const struct wg_costs *costs,
                                  double rate)
{
    double load = rate * costs->of[WG_RESOURCE_DRAM];
    double queue = p->dram_write_queue * sqrt(rate * costs->dram_writing) +
                   p->dram_full_queue * load * load * load;
    return (struct wg_delays){{
        [WG_DELAY_ISSUE] = 1,
        [WG_DELAY_SWITCH] = 1 + p->switch_cycles,
        [WG_DELAY_WIDE_ISSUE] = p->wide_issue_cycles,
        [WG_DELAY_FP32] = p->fp32_cycles,
        [WG_DELAY_INTEGER] = p->integer_cycles,
        [WG_DELAY_FP64] = p->fp64_cycles,
        [WG_DELAY_SPECIAL] = p->special_cycles,
        [WG_DELAY_CONSTANT] = p->constant_cycles,
        [WG_DELAY_L1_PASS] = p->l1_cycles,
        [WG_DELAY_PORT_READ] = p->port_read_cycles,
        [WG_DELAY_PORT_WRITE] = p->port_write_cycles,
        [WG_DELAY_BARRIER_WARP] = p->barrier_warp_cycles,
        [WG_DELAY_DISPATCH] = p->dispatch_cycles,
        [WG_DELAY_STALL_COUNT] = 1,
        [WG_DELAY_JUMP] = p->jump_cycles,
        [WG_DELAY_RECONVERGE] = p->reconverge_cycles,
        [WG_DELAY_FETCH] = p->fetch_cycles,
        [WG_DELAY_BARRIER] = p->barrier_cycles,
        [WG_DELAY_SPECIAL_LATENCY] = p->special_latency,
        [WG_DELAY_CONSTANT_LATENCY] = p->constant_latency,
        [WG_DELAY_SHARED_LATENCY] = p->shared_latency,
        [WG_DELAY_L1_LATENCY] = p->l1_latency,
        [WG_DELAY_L2_LATENCY] = p->l2_latency,
        [WG_DELAY_FAR_LATENCY] = p->l2_far_latency,
        [WG_DELAY_DRAM_LATENCY] = p->dram_latency + queue * 2 / 3,
        [WG_DELAY_DRAM_SPREAD] = p->dram_spread + queue / 3,
        [WG_DELAY_TURNOVER] = p->turnover_cycles,
    }};
}

static double memory_cycles(const struct part *part, const struct wg_parameters *p)
{
    const double *of = part->costs.of;
    return part->blocks * WG_P_NORM(p->sharpness, of[WG_RESOURCE_DRAM], of[WG_RESOURCE_L2],
                                    of[WG_RESOURCE_ATOMIC]);
}

/* More time means less load and so shorter latencies. The secant finds where the two agree. */
static struct wg_timing settle(const struct part *part, const struct wg_parameters *p)
{
    enum { MOST_STEPS = 24 };
    struct wg_timing timing = {.delays = delays_at(p, &part->costs, 0)};
    double memory = memory_cycles(part, p);
    double least = fmax(1, WG_P_NORM(p->sharpness, memory,
                                     wg_delays_total(part->path, &timing.delays, WG_DELAY_ISSUE)));
    double previous = 0, previous_excess = 0;
    timing.cycles = least;
    for (int step = 0; step < MOST_STEPS; step++) {
        timing.delays = delays_at(p, &part->costs, part->blocks / timing.cycles);
        timing.sm_cycles = wg_delays_total(part->path, &timing.delays, WG_DELAY_ISSUE);
        double excess = WG_P_NORM(p->sharpness, memory, timing.sm_cycles) - timing.cycles;
        if (!(fabs(excess) > 1e-7 * timing.cycles) || timing.sm_cycles + memory < 1)
            break;
        double slope = step ? (excess - previous_excess) / (timing.cycles - previous) : -1;
        previous = timing.cycles;
        previous_excess = excess;
        timing.cycles = fmax(least, timing.cycles - excess / fmin(slope, -1));
    }
    return timing;
}

static double busiest_unit(const struct wg_costs *costs)
{
    const double *of = costs->of;
    return fmax(fmax(fmax(of[WG_RESOURCE_ISSUE], of[WG_RESOURCE_FP64]), of[WG_RESOURCE_CONSTANT]),
                fmax(of[WG_RESOURCE_SPECIAL], of[WG_RESOURCE_L1] + of[WG_RESOURCE_SHARED]));
}

/* A straggler may start at any time but in a grid of one wave. */
static double with_straggler(double cycles, double straggler, double waves)
{
    double latest_start = cycles * fmax(0, 1 - 1 / waves),
           overhang = latest_start + straggler - cycles;
    if (overhang <= 0 || straggler == 0)
        return cycles;
    return overhang < latest_start ? cycles + overhang * overhang / (2 * latest_start)
                                   : straggler + latest_start / 2;
}

struct wg_timing wg_timing_along(const struct wg_critical_paths *paths,
                                 const struct wg_demand *demand, const struct wg_device *device,
                                 const struct wg_parameters *p)
{
    double blocks = demand->blocks / device->sm_count, waves = blocks / demand->resident_blocks;
    double body_blocks = (ceil(waves) - 1) * demand->resident_blocks;
    struct wg_costs costs = wg_costs_of_block(demand, device, p);
    struct part last = {&paths->tail, blocks - body_blocks, costs};
    /* The warps of a single wave end together, so nothing is left to hide their last atomics. */
    double closing = body_blocks > 0 ? 0 : costs.closing;
    last.costs.of[WG_RESOURCE_ATOMIC] = fmax(0, costs.of[WG_RESOURCE_ATOMIC] - closing);
    struct wg_timing timing = settle(&last, p);
    timing.cycles += closing * blocks;
    if (body_blocks > 0) {
        struct wg_timing tail = timing;
        timing = settle(&(struct part){&paths->body, body_blocks, costs}, p);
        timing.cycles += tail.cycles;
        timing.sm_cycles += tail.sm_cycles;
    }
    /* The weights of shortened loops may leave the path a little short of the busiest unit. */
    timing.cycles = fmax(timing.cycles, busiest_unit(&costs) * ceil(blocks));
    /* Nothing flows during the first trip to memory, nor while the last drains. */
    timing.cycles += p->ramp_cycles * blocks * costs.of[WG_RESOURCE_DRAM] / timing.cycles;

    struct wg_delays idle = delays_at(p, &costs, 0);
    double straggler = wg_delays_total(&paths->straggler, &idle, WG_DELAY_ISSUE);
    timing.cycles = with_straggler(timing.cycles, straggler, waves);
    for (size_t i = 0; i < WG_RESOURCE_COUNT; i++)
        timing.resource_cycles[i] = costs.of[i] * blocks;
    timing.resource_cycles[WG_RESOURCE_LATENCY] =
        fmax(straggler, wg_delays_total(&paths->body, &idle, WG_FIRST_WAITING_DELAY) +
                            wg_delays_total(&paths->tail, &idle, WG_FIRST_WAITING_DELAY));
    timing.resource_cycles[WG_RESOURCE_LAUNCH] = p->launch_cycles;
    timing.cycles = WG_P_NORM(4, p->launch_cycles + timing.cycles,
                              demand->is_queued ? 0 : p->lone_launch_cycles);
    return timing;
}

/* Before any simulation, the load is guessed from the busiest resource. */
static struct wg_delays first_delays(const struct wg_demand *demand, const struct wg_device *device,
                                     const struct wg_parameters *p)
{
    const double usual_share = 0.8;
    struct wg_costs costs = wg_costs_of_block(demand, device, p);
    double busiest = fmax(1, demand->warp_rounds * p->l2_latency / demand->resident_blocks);
    for (size_t i = 0; i < WG_RESOURCE_COUNT; i++)
        busiest = fmax(busiest, costs.of[i]);
    return delays_at(p, &costs, usual_share * fmin(1, demand->blocks / device->sm_count) / busiest);
}

static double trip_cycles(const struct wg_delays *delays)
{
    return delays->of[WG_DELAY_DRAM_LATENCY] + 2 * delays->of[WG_DELAY_DRAM_SPREAD];
}

struct wg_critical_paths wg_settled_paths(const struct wg_demand *demand,
                                          const struct wg_device *device,
                                          const struct wg_parameters *parameters,
                                          struct wg_step_stalls *stalls, size_t steps)
{
    enum { MOST_RUNS = 3 };
    const double close_ratio = 1.15;
    struct wg_delays delays = first_delays(demand, device, parameters);
    for (int run = 1;; run++) {
        if (stalls)
            memset(stalls, 0, steps * sizeof *stalls);
        struct wg_critical_paths paths = wg_simulation_run(&demand->simulation, &delays, stalls);
        struct wg_delays found = wg_timing_along(&paths, demand, device, parameters).delays;
        if (run == MOST_RUNS ||
            !(fabs(log(trip_cycles(&found) / trip_cycles(&delays))) > log(close_ratio)))
            return paths;
        delays = found;
    }
}
