/* What a launch and a block cost, and how a grid of few waves ends. */
#include "microbench/sweep.h"

static void empty_blocks(struct wg_sweep_plan *plan)
{
    struct wg_probe probe = {.kind = WG_PROBE_EMPTY, .repeats = 1};
    plan->sweep = "dispatch";
    WG_FOR (threads, 32, 128, 256, 512, 768, 1024) {
        WG_FOR (per_sm, 1, 16, 1024) {
            probe.threads = threads;
            probe.blocks = per_sm * plan->device->sm_count;
            wg_sweep_plan_add(plan, probe);
        }
    }
    plan->sweep = "lone-launch";
    WG_FOR (blocks, 1, 2, 4, 8, 16, 32, 64, 128)
        wg_sweep_plan_add(plan, (struct wg_probe){.kind = WG_PROBE_EMPTY,
                                                  .blocks = blocks,
                                                  .repeats = 1,
                                                  .threads = 128,
                                                  .alone = 1});
    plan->sweep = "turnover";
    WG_FOR (threads, 32, 128, 256, 512, 1024) {
        WG_FOR (resident, 1, 2) {
            probe.threads = threads;
            probe.resident_blocks = resident;
            probe.blocks = 256 * plan->device->sm_count;
            wg_sweep_plan_add(plan, probe);
        }
    }
}

/* Shows whether the slots of warps that have ended go to the next block. */
static void uneven_warps(struct wg_sweep_plan *plan)
{
    plan->sweep = "uneven-warps";
    WG_FOR (threads, 64, 128, 256, 512, 1024)
        WG_FOR (rounds, 8, 32)
            wg_sweep_plan_add(plan, (struct wg_probe){.kind = WG_PROBE_LONE_WARP,
                                                      .blocks = 64 * plan->device->sm_count,
                                                      .repeats = 1,
                                                      .threads = threads,
                                                      .rounds = rounds,
                                                      .width_bytes = 4,
                                                      .work = 1});
}

static void tiny_grids(struct wg_sweep_plan *plan)
{
    plan->sweep = "tiny";
    WG_FOR (kib, 2, 64, 512, 2048, 8192) {
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, wg_probe_stream(1, 1, 4), kib * WG_KIB));
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, wg_probe_stream(4, 0, 16), kib * WG_KIB));
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, wg_probe_stream(0, 1, 16), kib * WG_KIB));
    }
}

static void last_waves(struct wg_sweep_plan *plan)
{
    plan->sweep = "waves";
    WG_FOR (width, 4, 16) {
        WG_FOR (eighths_per_sm, 1, 4, 8, 9, 12, 20, 32, 33, 36, 48, 66, 80, 100) {
            struct wg_probe probe = wg_probe_stream(2, 1, width);
            probe.resident_blocks = 4;
            probe.rounds = 512 / width;
            uint64_t blocks = eighths_per_sm * plan->device->sm_count / 8;
            uint64_t block_bytes = 3ULL * width * probe.threads * probe.rounds;
            wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, blocks * block_bytes));
        }
    }
}

void wg_sweep_launch(struct wg_sweep_plan *plan)
{
    empty_blocks(plan);
    uneven_warps(plan);
    tiny_grids(plan);
    last_waves(plan);
}
