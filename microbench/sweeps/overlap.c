/* How well arithmetic hides behind memory, and what a barrier after the loads costs. */
#include "microbench/sweep.h"

static void add(struct wg_sweep_plan *plan, uint32_t loads, uint32_t stores, uint32_t work,
                uint32_t resident)
{
    struct wg_probe probe = wg_probe_stream(loads, stores, 4);
    probe.kind = WG_PROBE_BUSY_STREAM;
    probe.work = work * loads;
    probe.resident_blocks = resident;
    wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, plan->dram_bytes));
    WG_FOR (barrier, 0, 1) {
        probe.barrier = barrier;
        probe.rounds = 8;
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, plan->dram_bytes));
    }
}

static void staged(struct wg_sweep_plan *plan)
{
    plan->sweep = "staged";
    WG_FOR (count, 1, 4) {
        WG_FOR (threads, 128, 256, 1024) {
            WG_FOR (lane_bytes, 4, 16, 128) {
                WG_FOR (reads, 4, 8, 16, 32, 64) {
                    struct wg_probe probe = wg_probe_stream(count, count, 4);
                    probe.kind = WG_PROBE_STAGED_STREAM;
                    probe.threads = threads;
                    probe.work = reads;
                    probe.load_near_bytes = lane_bytes;
                    if (reads * lane_bytes / 4 <= 64 * count)
                        wg_sweep_plan_add(plan,
                                          wg_probe_spanning(plan, probe, plan->dram_bytes / 2));
                }
            }
        }
    }
}

void wg_sweep_overlap(struct wg_sweep_plan *plan)
{
    staged(plan);
    plan->sweep = "overlap";
    WG_FOR (work, 0, 32, 64, 128) {
        WG_FOR (resident, 2, 4, 8) {
            add(plan, 1, 1, work, resident);
            add(plan, 4, 4, work, resident);
            add(plan, 2, 0, work, resident);
        }
    }
}
