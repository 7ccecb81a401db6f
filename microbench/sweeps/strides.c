/* Loads at a stride, shifted, and of whole records, served by L1, L2 and DRAM. */
#include "microbench/sweep.h"

static void in_cache(struct wg_sweep_plan *plan, uint32_t window_bytes)
{
    WG_FOR (width, 4, 8, 16) {
        WG_FOR (stride, 4, 8, 16, 32, 48, 64, 128, 144, 256, 272, 1024, 1040) {
            /* A long stride would come round to the same lines of L2 soon enough for L1 to hit. */
            if (stride % width || (stride > 512 && window_bytes > 256 * WG_KIB))
                continue;
            struct wg_probe probe = wg_probe_stream(4, 0, width);
            probe.load_stride_bytes = stride;
            probe.load_window_bytes = window_bytes / probe.loads;
            probe.load_advance_bytes = window_bytes > 256 * WG_KIB ? 0 : window_bytes;
            probe.resident_blocks = 4;
            probe = wg_probe_looping(plan, probe, UINT64_MAX);
            probe.rounds = stride > 32 ? 24 : 96;
            wg_sweep_plan_add(plan, probe);
        }
    }
}

static void in_dram(struct wg_sweep_plan *plan)
{
    WG_FOR (stride, 8, 16, 32, 64, 96, 128, 192, 256, 512, 1024) {
        struct wg_probe probe = wg_probe_stream(4, 0, 4);
        probe.load_stride_bytes = stride;
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, plan->buffer_bytes));
        probe.loads = probe.stores = 1;
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, plan->buffer_bytes));
    }
}

static void shifted(struct wg_sweep_plan *plan)
{
    WG_FOR (shift, 4, 32) {
        WG_FOR (count, 1, 4, 16) {
            struct wg_probe probe = wg_probe_stream(count, count, 4);
            probe.load_shift_bytes = shift;
            wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, plan->dram_bytes));
        }
    }
}

/* Every field of a record, and a long run that each thread walks by itself. */
static void records(struct wg_sweep_plan *plan)
{
    WG_FOR (fields, 2, 4, 8, 16) {
        WG_FOR (rounds, 1, 16) {
            struct wg_probe probe = wg_probe_stream(fields, rounds > 1 ? 0 : 1, 4);
            probe.load_step_bytes = 4;
            probe.load_stride_bytes = 4 * fields * rounds;
            probe = wg_probe_spanning(plan, probe, plan->dram_bytes);
            probe.load_advance_bytes = 4 * fields;
            probe.rounds = rounds;
            wg_sweep_plan_add(plan, probe);
        }
    }
}

/* Each thread reads its record again and again, and all resident records are about what L1 holds.
 */
static void records_again(struct wg_sweep_plan *plan)
{
    WG_FOR (loads, 2, 4, 8, 16) {
        WG_FOR (stride, 68, 100, 132, 196, 388) {
            struct wg_probe probe = wg_probe_stream(loads, 0, 4);
            probe.load_step_bytes = 64 / loads;
            probe.load_stride_bytes = stride;
            probe = wg_probe_spanning(plan, probe, plan->dram_bytes / 4);
            probe.load_advance_bytes = 0;
            probe.rounds = 8;
            wg_sweep_plan_add(plan, probe);
        }
    }
}

/* A stencil's loads: neighbours in the row, in other rows and in other planes. */
static void neighbours(struct wg_sweep_plan *plan)
{
    WG_FOR (width, 4, 8) {
        WG_FOR (step, width, 2 * WG_KIB, WG_MIB / 2) {
            WG_FOR (loads, 2, 4, 8, 16) {
                struct wg_probe probe = wg_probe_stream(loads, 1, width);
                probe.load_step_bytes = step;
                if (loads <= 4 || width == 4)
                    wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, plan->dram_bytes));
            }
        }
    }
}

/* The rate of requests that L1 serves, on one line or two; alone, and while DRAM feeds it. */
static void lean(struct wg_sweep_plan *plan)
{
    WG_FOR (width, 4, 8) {
        WG_FOR (shift, 0, 8, 32) {
            struct wg_probe probe = wg_probe_stream(64 / width, 0, width);
            probe.kind = WG_PROBE_LEAN_STREAM;
            probe.load_step_bytes = WG_PROBE_FIXED_STEP;
            probe.load_shift_bytes = shift;
            WG_FOR (resident, 2, 4, 8) {
                struct wg_probe cached = probe, fed = probe;
                cached.resident_blocks = fed.resident_blocks = resident;
                cached.load_window_bytes = 16 * WG_KIB;
                wg_sweep_plan_add(plan, wg_probe_looping(plan, cached, UINT64_MAX));
                fed.stores = 1;
                fed.threads = 512;
                fed.resident_blocks /= 2;
                wg_sweep_plan_add(plan, wg_probe_spanning(plan, fed, plan->dram_bytes));
            }
        }
    }
}

void wg_sweep_strides(struct wg_sweep_plan *plan)
{
    plan->sweep = "stride-l1";
    in_cache(plan, 128 * WG_KIB);
    plan->sweep = "stride-l2";
    in_cache(plan, plan->l2_bytes);
    plan->sweep = "stride-dram";
    in_dram(plan);
    plan->sweep = "shifted-load";
    shifted(plan);
    plan->sweep = "record-load";
    records(plan);
    plan->sweep = "record-again";
    records_again(plan);
    plan->sweep = "neighbours";
    neighbours(plan);
    plan->sweep = "lean";
    lean(plan);
}
