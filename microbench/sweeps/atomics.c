/* Atomic additions: coalesced, strided and random, from one hot address to all of DRAM. */
#include "microbench/sweep.h"

static void add(struct wg_sweep_plan *plan, struct wg_probe probe, uint32_t window_bytes,
                uint32_t stride_bytes)
{
    /* Few addresses take their additions one at a time, so those probes get less work. */
    uint64_t lanes =
        window_bytes < 64 * WG_KIB ? 256ULL * WG_KIB + 64ULL * window_bytes : 8 * WG_MIB;
    if (window_bytes > plan->l2_bytes && stride_bytes == probe.width_bytes && !probe.run_bytes)
        lanes = plan->dram_bytes / 2 / stride_bytes;
    probe.store_window_bytes = window_bytes;
    probe.store_stride_bytes = stride_bytes;
    wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, lanes * stride_bytes));
}

/* Plain stores to a few lines wait for each other too. No block stores to a line twice, since L1
 * would join those. */
static void hot_stores(struct wg_sweep_plan *plan)
{
    plan->sweep = "hot-stores";
    WG_FOR (stores, 1, 4) {
        WG_FOR (window, 1024, 2048, 4096) {
            struct wg_probe probe = wg_probe_stream(0, stores, 4);
            probe.store_window_bytes = window;
            wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, 16384ULL * window));
        }
    }
}

static void hot_loads(struct wg_sweep_plan *plan)
{
    plan->sweep = "hot-loads";
    WG_FOR (window, 4, 128) {
        struct wg_probe probe = wg_probe_stream(1, 0, 4);
        probe.kind = WG_PROBE_UNCACHED;
        probe.load_window_bytes = window;
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, 16ULL * WG_MIB));
    }
}

/* One wave reads an array, and then every thread adds to the same total. */
static void reductions(struct wg_sweep_plan *plan)
{
    plan->sweep = "reductions";
    WG_FOR (threads, 64, 128, 256) {
        struct wg_probe probe = wg_probe_stream(4, 1, 4);
        probe.kind = WG_PROBE_REDUCTION;
        probe.threads = threads;
        probe.resident_blocks = 1;
        probe.store_window_bytes = 4;
        wg_sweep_plan_add(plan, wg_probe_looping(plan, probe, 4ULL * plan->l2_bytes));
    }
}

void wg_sweep_atomics(struct wg_sweep_plan *plan)
{
    hot_stores(plan);
    hot_loads(plan);
    reductions(plan);
    plan->sweep = "atomics";
    enum { INTEGER, FLOAT, DOUBLE };
    WG_FOR (type, INTEGER, FLOAT, DOUBLE) {
        uint32_t width = type == DOUBLE ? 8 : 4;
        struct wg_probe probe = wg_probe_stream(0, 1, width);
        probe.kind = WG_PROBE_ATOMIC;
        probe.work = type == INTEGER;
        probe.rounds = 4;
        WG_FOR (window, width, 32, 128, 1024, 16 * WG_KIB, 256 * WG_KIB)
            add(plan, probe, window, width);
        WG_FOR (window, plan->l2_bytes, plan->buffer_bytes)
            WG_FOR (stride, width, 32, 128)
                add(plan, probe, window, stride);
        probe.kind = WG_PROBE_SCATTER_ATOMIC;
        probe.run_bytes = width;
        WG_FOR (window, 128, 1024, 4 * WG_KIB, 16 * WG_KIB, 64 * WG_KIB, 256 * WG_KIB, WG_MIB,
                plan->l2_bytes, plan->buffer_bytes)
            add(plan, probe, window, width);
    }
}
