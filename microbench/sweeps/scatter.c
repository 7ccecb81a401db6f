/* Runs of a few bytes at random places, in L1, L2 and DRAM. */
#include "microbench/sweep.h"

static void add(struct wg_sweep_plan *plan, struct wg_probe probe, uint32_t window_bytes)
{
    /* Short runs move far more than they use, so fewer of them take as long. */
    uint64_t bytes = plan->dram_bytes / 256ULL * (probe.run_bytes < 256 ? probe.run_bytes : 256);
    probe.load_window_bytes = probe.kind == WG_PROBE_GATHER ? window_bytes : 0;
    probe.store_window_bytes = probe.kind == WG_PROBE_SCATTER ? window_bytes : 0;
    wg_sweep_plan_add(
        plan, wg_probe_spanning(plan, probe,
                                4 * bytes < plan->dram_bytes ? 4 * bytes : plan->dram_bytes));
}

static void runs(struct wg_sweep_plan *plan, uint32_t kind, uint32_t window_bytes)
{
    WG_FOR (run, 4, 16, 32, 64, 128, 256, 512, 2048) {
        struct wg_probe probe = kind == WG_PROBE_GATHER ? wg_probe_stream(4, 0, run > 4 ? 16 : 4)
                                                        : wg_probe_stream(0, 4, run > 4 ? 16 : 4);
        probe.kind = kind;
        probe.run_bytes = run;
        add(plan, probe, window_bytes);
        probe.loads = probe.stores = 1;
        add(plan, probe, window_bytes);
    }
}

void wg_sweep_scatter(struct wg_sweep_plan *plan)
{
    plan->sweep = "gather-l1";
    runs(plan, WG_PROBE_GATHER, 16 * WG_KIB);
    plan->sweep = "gather-l2";
    runs(plan, WG_PROBE_GATHER, plan->l2_bytes);
    plan->sweep = "gather-dram";
    runs(plan, WG_PROBE_GATHER, plan->buffer_bytes);
    plan->sweep = "scatter-l2";
    runs(plan, WG_PROBE_SCATTER, plan->l2_bytes);
    plan->sweep = "scatter-dram";
    runs(plan, WG_PROBE_SCATTER, plan->buffer_bytes);

    plan->sweep = "gather-capacity";
    WG_FOR (kib, 64, 128, 192, 256, 384, 512, 2048, 16384, 24576, 32768, 49152, 65536, 131072) {
        struct wg_probe probe = wg_probe_stream(4, 0, 4);
        probe.kind = WG_PROBE_GATHER;
        probe.run_bytes = 4;
        add(plan, probe, kib * WG_KIB);
    }
    plan->sweep = "gather-latency";
    WG_FOR (window, plan->l2_bytes, plan->buffer_bytes) {
        WG_FOR (threads, 32, 128, 512) {
            WG_FOR (run, 4, 32, 128) {
                struct wg_probe probe = wg_probe_stream(1, 1, 4);
                probe.kind = WG_PROBE_GATHER;
                probe.run_bytes = run;
                probe.load_window_bytes = window;
                probe.threads = threads;
                probe.resident_blocks = 1;
                wg_sweep_plan_add(plan, wg_probe_looping(plan, probe, plan->dram_bytes / 4));
            }
        }
    }
}
