/* Obrecht's sweep: a copy with so many loads and stores per thread, of each width, at each number
 * of warps per SM. Then other mixes of reads and writes, and other block sizes. */
#include "microbench/sweep.h"

static void add_occupancies(struct wg_sweep_plan *plan, struct wg_probe probe)
{
    WG_FOR (resident, 1, 2, 3, 4, 6, 8) {
        probe.resident_blocks = resident;
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, plan->dram_bytes));
    }
}

static void copies(struct wg_sweep_plan *plan)
{
    plan->sweep = "obrecht";
    WG_FOR (width, 4, 8, 16)
        for (uint32_t count = 1; count * width <= 64; count *= 2)
            add_occupancies(plan, wg_probe_stream(count, count, width));
}

static void mixes(struct wg_sweep_plan *plan)
{
    plan->sweep = "mix";
    WG_FOR (width, 4, 16) {
        WG_FOR (count, 1, 2, 4) {
            add_occupancies(plan, wg_probe_stream(count, 0, width));
            add_occupancies(plan, wg_probe_stream(0, count, width));
        }
        add_occupancies(plan, wg_probe_stream(2, 1, width));
        add_occupancies(plan, wg_probe_stream(4, 1, width));
        add_occupancies(plan, wg_probe_stream(1, 2, width));
    }
    add_occupancies(plan, wg_probe_stream(16, 0, 4));
    add_occupancies(plan, wg_probe_stream(8, 1, 4));
    add_occupancies(plan, wg_probe_stream(16, 1, 4));
    add_occupancies(plan, wg_probe_stream(1, 4, 4));
    add_occupancies(plan, wg_probe_stream(1, 8, 4));
    add_occupancies(plan, wg_probe_stream(1, 12, 4));
    plan->sweep = "in-place";
    WG_FOR (width, 4, 16) {
        struct wg_probe probe = wg_probe_stream(2, 1, width);
        probe.in_place = 1;
        add_occupancies(plan, probe);
        probe.stores = 2;
        add_occupancies(plan, probe);
    }
}

static void block_sizes(struct wg_sweep_plan *plan)
{
    plan->sweep = "block-size";
    WG_FOR (threads, 32, 64, 128, 192, 256, 384, 512, 768, 1024) {
        WG_FOR (count, 1, 2, 4) {
            struct wg_probe probe = wg_probe_stream(count, count, 4);
            probe.threads = threads;
            wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, plan->dram_bytes));
        }
        struct wg_probe cached = wg_probe_stream(4, 1, 4);
        cached.threads = threads;
        cached.load_window_bytes = cached.store_window_bytes = plan->l2_bytes / 4;
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, cached, plan->dram_bytes));
    }
}

/* Tells bandwidth from what it costs to start and to drain. */
static void sizes(struct wg_sweep_plan *plan)
{
    static const uint32_t shapes[][3] = {{1, 1, 16}, {4, 4, 4},  {16, 16, 4}, {8, 8, 8}, {2, 2, 8},
                                         {4, 0, 16}, {0, 4, 16}, {2, 1, 16},  {4, 1, 8}, {1, 4, 4}};
    plan->sweep = "size";
    for (size_t i = 0; i < WG_COUNT(shapes); i++) {
        WG_FOR (quarters, 1, 2, 8, 16) {
            WG_FOR (resident, 4, 8) {
                struct wg_probe probe = wg_probe_stream(shapes[i][0], shapes[i][1], shapes[i][2]);
                probe.resident_blocks = resident;
                wg_sweep_plan_add(
                    plan, wg_probe_spanning(plan, probe, plan->dram_bytes / 4ULL * quarters));
            }
        }
    }
}

void wg_sweep_obrecht(struct wg_sweep_plan *plan)
{
    copies(plan);
    mixes(plan);
    block_sizes(plan);
    sizes(plan);
}
