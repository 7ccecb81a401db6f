/* Latency and rate of each unit inside an SM, from one warp per scheduler to a full SM. */
#include "microbench/sweep.h"

static struct wg_probe one_wave(const struct wg_sweep_plan *plan, uint32_t kind, uint32_t warps)
{
    uint32_t resident = warps > 8 ? warps / 8 : 1;
    return (struct wg_probe){
        .kind = kind,
        .blocks = resident * plan->device->sm_count,
        .repeats = 1,
        .threads = warps / resident * 32,
        .resident_blocks = resident,
        .rounds = 64,
        .width_bytes = 4,
        .load_stride_bytes = 4,
        .work = 1,
    };
}

static void units(struct wg_sweep_plan *plan)
{
    plan->sweep = "units";
    WG_FOR (kind, WG_PROBE_FP32, WG_PROBE_INTEGER, WG_PROBE_FP64, WG_PROBE_SPECIAL,
            WG_PROBE_SHUFFLE, WG_PROBE_SHARED) {
        WG_FOR (warps, 4, 8, 16, 32, 64) {
            WG_FOR (chains, 1, 4) {
                struct wg_probe probe = one_wave(plan, kind, warps);
                probe.work = chains;
                probe.rounds = kind == WG_PROBE_FP32 ? 256 : 64;
                wg_sweep_plan_add(plan, probe);
            }
        }
    }
}

/* What the units share: the register file's ports, and the way to constants. */
static void ports(struct wg_sweep_plan *plan)
{
    plan->sweep = "registers";
    WG_FOR (kind, WG_PROBE_CONSTANT, WG_PROBE_OPERANDS, WG_PROBE_WIDE_LOADS, WG_PROBE_MIXED) {
        WG_FOR (warps, 16, 24, 32, 48, 64) {
            struct wg_probe probe = one_wave(plan, kind, warps);
            probe.work = 4;
            probe.load_stride_bytes = 0;
            wg_sweep_plan_add(plan, probe);
        }
    }
}

static void chains(struct wg_sweep_plan *plan, const char *sweep, uint32_t kind, uint32_t rounds)
{
    plan->sweep = sweep;
    WG_FOR (warps, 4, 16, 64) {
        WG_FOR (count, 1, 4) {
            struct wg_probe probe = one_wave(plan, kind, warps);
            probe.work = count;
            probe.rounds = rounds;
            wg_sweep_plan_add(plan, probe);
        }
    }
}

/* With a step, each lane has a value of its own. */
static void one_chain(struct wg_sweep_plan *plan, const char *sweep, uint32_t kind, uint32_t rounds,
                      uint32_t step_bytes)
{
    plan->sweep = sweep;
    WG_FOR (warps, 4, 64) {
        struct wg_probe probe = one_wave(plan, kind, warps);
        probe.work = 1;
        probe.rounds = rounds;
        probe.load_step_bytes = step_bytes;
        wg_sweep_plan_add(plan, probe);
    }
}

static void address_unit(struct wg_sweep_plan *plan)
{
    chains(plan, "constants", WG_PROBE_CONSTANT, 32);
    one_chain(plan, "constants", WG_PROBE_CONSTANT, 2, 4);
    one_chain(plan, "matches", WG_PROBE_MATCH, 16, 0);
    one_chain(plan, "matches", WG_PROBE_MATCH, 2, 4);
    one_chain(plan, "calls", WG_PROBE_CALL, 16, 0);
    one_chain(plan, "collectives", WG_PROBE_WARP_SUM, 16, 0);
    one_chain(plan, "collectives", WG_PROBE_COUNTING_BARRIER, 16, 0);
}

/* Loops that outgrow the instruction caches. */
static void long_code(struct wg_sweep_plan *plan)
{
    plan->sweep = "long-code";
    WG_FOR (warps, 4, 16, 32) {
        WG_FOR (length, 16, 28, 40, 64, 192) {
            struct wg_probe probe = one_wave(plan, WG_PROBE_LONG_CODE, warps);
            probe.work = length;
            probe.rounds = 768 / length;
            wg_sweep_plan_add(plan, probe);
        }
    }
}

static void banks(struct wg_sweep_plan *plan)
{
    plan->sweep = "banks";
    WG_FOR (kind, WG_PROBE_SHARED, WG_PROBE_SHARED_ATOMIC) {
        WG_FOR (warps, 4, 32) {
            WG_FOR (stride, 0, 4, 8, 16, 32, 128) {
                struct wg_probe probe = one_wave(plan, kind, warps);
                probe.load_stride_bytes = stride;
                probe.rounds = 32;
                wg_sweep_plan_add(plan, probe);
            }
        }
    }
}

static void barriers(struct wg_sweep_plan *plan)
{
    plan->sweep = "barriers";
    WG_FOR (threads, 64, 256, 1024) {
        struct wg_probe probe = one_wave(plan, WG_PROBE_BARRIER, 1);
        probe.threads = threads;
        wg_sweep_plan_add(plan, probe);
    }
}

static void spills(struct wg_sweep_plan *plan)
{
    plan->sweep = "local";
    WG_FOR (warps, 4, 16, 32, 64)
        wg_sweep_plan_add(plan, one_wave(plan, WG_PROBE_LOCAL, warps));
}

void wg_sweep_arithmetic(struct wg_sweep_plan *plan)
{
    units(plan);
    ports(plan);
    chains(plan, "branches", WG_PROBE_SHORT_LOOP, 2048);
    address_unit(plan);
    one_chain(plan, "fences", WG_PROBE_BLOCK_FENCE, 16, 0);
    one_chain(plan, "fences", WG_PROBE_DEVICE_FENCE, 2, 0);
    chains(plan, "wide-products", WG_PROBE_WIDE_MULTIPLY, 64);
    chains(plan, "conversions", WG_PROBE_CONVERSION, 16);
    chains(plan, "divisions", WG_PROBE_DIVISION, 128);
    chains(plan, "untaken", WG_PROBE_UNTAKEN, 32);
    chains(plan, "shared-swaps", WG_PROBE_SHARED_SWAP, 32);
    long_code(plan);
    banks(plan);
    barriers(plan);
    spills(plan);
}
