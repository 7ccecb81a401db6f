/* A closed queue (after Obrecht and Volkov): resident blocks take as long as their latencies at the
 * load that they make, unless some resource cannot keep up. docs/model.md has the equations. */
#include "model/timing/timing.h"

#include <math.h>

#include "model/timing/costs.h"
#include "model/timing/p_norm.h"

enum { MOST_STEPS = 24 };

static double busiest_unit(const struct wg_costs *costs)
{
    return fmax(fmax(costs->of[WG_RESOURCE_ISSUE], costs->of[WG_RESOURCE_FP64]),
                fmax(costs->of[WG_RESOURCE_SPECIAL], costs->pipe));
}

/* The cycles that a block's slowest warp waits for memory, with `rate` blocks per cycle and SM. */
static double waiting_cycles(const struct wg_wave *wave, double rate)
{
    const struct wg_parameters *p = wave->p;
    const struct wg_costs *costs = &wave->costs;
    double reading = rate * costs->dram_reading, writing = rate * costs->dram_writing;
    double dram_load = reading + writing;
    double l2_load = rate * fmax(costs->of[WG_RESOURCE_L2], costs->of[WG_RESOURCE_ATOMIC]);
    double l2_queue = p->l2_queue * l2_load * l2_load;
    double dram_queue = p->dram_read_queue * reading +
                        p->dram_mixed_queue * pow(writing, p->dram_mixed_exponent) +
                        p->dram_full_queue * dram_load * dram_load * dram_load * dram_load;
    double others = wave->demand->block_warps - 1.0, cycles = 0;
    for (size_t i = 0; i < wave->demand->schedule.round_count; i++) {
        const struct wg_round *round = &wave->demand->schedule.rounds[i];
        double skew = round->skew * p->skew_share * round->block_spread;
        double l2_destinations = round->l2_spread + skew,
               dram_destinations = round->dram_spread + skew;
        double own = fmax(round->l1_cycles * p->l1_cycles, round->l2_sectors * p->port_read_cycles);
        own *= 1 + others * round->skew * round->skew * p->burst_share;
        double l1 = p->l1_latency;
        double l2 = p->l2_latency + l2_queue + p->l2_spread * l2_destinations +
                    p->l2_far_latency * round->far_share;
        double dram = p->dram_latency + l2_queue + p->dram_spread * dram_destinations +
                      dram_queue * (1 + p->dram_queue_spread * dram_destinations);
        double covered = round->covered_cycles - own;
        cycles += round->count * ((1 - round->l2_share) * fmax(0, l1 - covered) +
                                  (round->l2_share - round->dram_share) * fmax(0, l2 - covered) +
                                  round->dram_share * fmax(0, dram - covered));
    }
    return cycles;
}

/* The cycles that it spends on everything else. */
static double working_cycles(const struct wg_wave *wave, double rate)
{
    const struct wg_parameters *p = wave->p;
    const struct wg_demand *demand = wave->demand;
    const struct wg_schedule *schedule = &demand->schedule;
    double unit = busiest_unit(&wave->costs);
    double cycles =
        schedule->issue_cycles +
        schedule->barriers * (p->barrier_cycles + p->barrier_warp_cycles * demand->block_warps);
    if (wave->rounds == 0)
        return cycles;
    /* Warps that barriers keep in step want the same unit at the same time, and it idles while they
     * all wait for memory. Other blocks get in their way as far as those keep the unit busy. */
    double in_step = fmin(1, (schedule->barriers + 1) / wave->rounds);
    double together = unit * (in_step * p->lockstep_share + (1 - in_step) / demand->block_warps);
    double other_load = rate * unit * (1 - 1 / wave->resident);
    /* The pipe serves in order of arrival, so its users finish together and leave it idle together.
     */
    double others = wave->resident - 1, pipe = wave->costs.pipe;
    double convoy = p->pipe_queue_share * pipe * pow(rate * pipe, p->pipe_queue_exponent);
    double barred = schedule->barriers / (schedule->barriers + 1);
    convoy = fmax(convoy, p->barrier_queue_share * barred * unit * rate * unit);
    return WG_P_NORM(3, cycles, together) +
           fmax(p->contention_share * together * other_load, in_step * others * convoy);
}

static double lifetime_cycles(const struct wg_wave *wave, double rate)
{
    return waiting_cycles(wave, rate * wave->mean / wave->resident) + working_cycles(wave, rate);
}

/* How long one wave takes, each block followed by a gap of `turnover` cycles. */
static double wave_cycles(const struct wg_wave *wave, double turnover)
{
    const struct wg_parameters *p = wave->p;
    const double *of = wave->costs.of;
    double shared = wave->mean * WG_P_NORM(p->memory_sharpness, of[WG_RESOURCE_DRAM],
                                           of[WG_RESOURCE_L2], of[WG_RESOURCE_ATOMIC]);
    double local = wave->resident * fmax(busiest_unit(&wave->costs), wave->costs.port);
    double dispatch = wave->mean * of[WG_RESOURCE_DISPATCH];
    double outer = WG_P_NORM(p->sharpness, shared, dispatch),
           bound = WG_P_NORM(p->sharpness, outer, local);
    /* More time means less load and so shorter latencies. The secant finds where the two agree. */
    double guess = bound, previous = 0, previous_excess = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        double lifetime = turnover + lifetime_cycles(wave, wave->resident / guess);
        double excess =
            WG_P_NORM(p->sharpness, outer, WG_P_NORM(p->sm_sharpness, local, lifetime)) - guess;
        if (fabs(excess) < 1e-7 * guess)
            break;
        double slope = step ? (excess - previous_excess) / (guess - previous) : -1;
        previous = guess;
        previous_excess = excess;
        guess = fmax(bound, guess - excess / fmin(slope, -1));
    }
    return guess;
}

static struct wg_wave wave_create(const struct wg_demand *demand, const struct wg_device *device,
                                  const struct wg_parameters *parameters, double blocks)
{
    struct wg_wave wave = {
        .demand = demand,
        .p = parameters,
        .rounds = wg_demand_rounds(demand),
        .mean = blocks / device->sm_count,
        .resident = ceil(blocks / device->sm_count),
    };
    wave.costs = wg_costs_of_block(&wave, device->sm_count);
    return wave;
}

double wg_timing_cycles(const struct wg_demand *demand, const struct wg_device *device,
                        const struct wg_parameters *p, double resource_cycles[WG_RESOURCE_COUNT])
{
    double wave_blocks = (double)demand->resident_blocks * device->sm_count;
    double waves = ceil(demand->blocks / wave_blocks) - 1; /* Before the last. */
    double last_blocks = demand->blocks - waves * wave_blocks;
    double turnover = p->turnover_cycles + p->turnover_warp_cycles * demand->block_warps;

    struct wg_wave last = wave_create(demand, device, p, last_blocks), full = last;
    double cycles = wave_cycles(&last, 0);
    double unloaded = lifetime_cycles(&last, 0), waiting = waiting_cycles(&last, 0);
    if (waves > 0) {
        full = wave_create(demand, device, p, wave_blocks);
        double wave = wave_cycles(&full, turnover), even = wave * last_blocks / wave_blocks;
        /* Blocks end at different times, so the last wave starts before the others are over. */
        cycles = waves * wave + even + p->last_wave_share * fmax(0, cycles - even);
    }
    /* No SM can help the slowest with its last block; and nothing flows during the first trip to
     * memory, nor while the last drains. */
    double memory_load = fmax(full.costs.of[WG_RESOURCE_DRAM], full.costs.of[WG_RESOURCE_L2]) *
                         demand->blocks / device->sm_count / cycles;
    cycles +=
        p->straggler_share * waiting + p->ramp_share * memory_load * waiting / fmax(1, last.rounds);
    cycles = fmax(cycles, unloaded * demand->longest_warp);

    for (size_t i = 0; i < WG_RESOURCE_COUNT; i++)
        resource_cycles[i] = full.costs.of[i] * demand->blocks / device->sm_count;
    resource_cycles[WG_RESOURCE_LATENCY] =
        fmax(unloaded * demand->longest_warp, (waves + 1) * unloaded + waves * turnover);
    resource_cycles[WG_RESOURCE_LAUNCH] = p->launch_cycles;
    return WG_P_NORM(4, p->launch_cycles + cycles, demand->is_queued ? 0 : p->lone_launch_cycles);
}
