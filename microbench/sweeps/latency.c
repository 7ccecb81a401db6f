/* Latency, unloaded and under load (after Volkov): one wave of warps, each waiting for one round of
 * loads before it starts the next. Time over rounds is the latency at the traffic that they make.
 */
#include "microbench/sweep.h"

static void add_loads(struct wg_sweep_plan *plan, struct wg_probe probe, uint32_t window_bytes)
{
    probe.load_window_bytes = probe.loads ? window_bytes / probe.loads : 0;
    probe.store_window_bytes = probe.load_window_bytes;
    WG_FOR (warps, 1, 4, 8, 16, 32, 48, 64) {
        probe.resident_blocks = warps > 8 ? warps / 8 : 1;
        probe.threads = warps / probe.resident_blocks * 32;
        wg_sweep_plan_add(plan, wg_probe_looping(plan, probe, 2ULL * plan->dram_bytes));
    }
}

/* Data that the launch before has written is in one partition of L2 only. */
static void rewritten(struct wg_sweep_plan *plan)
{
    plan->sweep = "latency-written";
    WG_FOR (count, 1, 4) {
        WG_FOR (width, 4, 16) {
            WG_FOR (warps, 1, 4, 8, 16) {
                struct wg_probe probe = wg_probe_stream(count, count, width);
                probe.in_place = 1;
                probe.resident_blocks = 1;
                probe.threads = warps * 32;
                wg_sweep_plan_add(plan, wg_probe_looping(plan, probe, 4ULL * plan->l2_bytes));
            }
        }
    }
}

/* The same, but each block reads what blocks on other SMs have written. */
static void written_elsewhere(struct wg_sweep_plan *plan)
{
    plan->sweep = "latency-far";
    WG_FOR (count, 1, 4) {
        WG_FOR (warps, 1, 8) {
            WG_FOR (blocks_away, 1, 7, 45) {
                struct wg_probe probe = wg_probe_stream(count, count, 4);
                probe.in_place = 1;
                probe.resident_blocks = 1;
                probe.threads = warps * 32;
                probe = wg_probe_looping(plan, probe, 2ULL * plan->l2_bytes);
                probe.load_shift_bytes =
                    probe.load_advance_bytes * 4 + blocks_away * probe.threads * 4;
                wg_sweep_plan_add(plan, probe);
            }
        }
    }
}

/* A few warps whose lanes each have a line of L1 to themselves. */
static void strided_hits(struct wg_sweep_plan *plan)
{
    plan->sweep = "latency-strided";
    WG_FOR (loads, 1, 4) {
        WG_FOR (threads, 32, 256) {
            WG_FOR (stride, 32, 128, 132, 4096, 16384) {
                struct wg_probe probe = wg_probe_stream(loads, 0, 4);
                probe.threads = threads;
                probe.resident_blocks = 1;
                probe.load_stride_bytes = stride;
                probe.load_step_bytes = 4;
                probe.blocks = 16;
                probe.rounds = 200;
                wg_sweep_plan_add(plan, probe);
            }
        }
    }
}

/* A small grid goes through a matrix, each thread along a row or down a column. It may store its
 * sum at every step, as code with aliases does. */
static void matrix_walks(struct wg_sweep_plan *plan)
{
    enum { THREADS = 4096, STEPS = 512 };
    static const uint32_t shapes[][2] = {{1, 1}, {4, 0}, {16, 0}};
    WG_FOR (is_by_rows, 1, 0) {
        plan->sweep = is_by_rows ? "walk-rows" : "walk-columns";
        for (size_t i = 0; i < WG_COUNT(shapes); i++) {
            WG_FOR (threads, 32, 256) {
                WG_FOR (pitch, 2048, 16384, 16416) {
                    struct wg_probe probe = wg_probe_stream(shapes[i][0], shapes[i][1], 4);
                    probe.threads = threads;
                    probe.blocks = (is_by_rows ? THREADS : pitch / 4) / threads;
                    probe.rounds = (is_by_rows ? STEPS : 4 * STEPS) / probe.loads;
                    probe.load_stride_bytes = is_by_rows ? pitch : 4;
                    probe.load_step_bytes = is_by_rows ? 4 : pitch;
                    probe.load_advance_bytes = probe.loads * probe.load_step_bytes;
                    wg_sweep_plan_add(plan, probe);
                }
            }
        }
    }
}

/* Each thread goes through a run of its own, and overwrites each word that it loads. */
static void exchanges(struct wg_sweep_plan *plan)
{
    plan->sweep = "exchanges";
    WG_FOR (kind, WG_PROBE_STREAM, WG_PROBE_EXCHANGE) {
        struct wg_probe probe = wg_probe_stream(1, 1, 4);
        probe.kind = kind;
        probe.in_place = 1;
        probe.threads = 32;
        probe.blocks = 16;
        probe.rounds = 256;
        probe.load_stride_bytes = probe.store_stride_bytes = 4 * probe.rounds + 4;
        probe.load_advance_bytes = probe.store_advance_bytes = 4;
        wg_sweep_plan_add(plan, probe);
    }
}

static void uncached(struct wg_sweep_plan *plan)
{
    plan->sweep = "latency-uncached";
    WG_FOR (threads, 32, 256) {
        struct wg_probe probe = wg_probe_stream(1, 0, 4);
        probe.kind = WG_PROBE_UNCACHED;
        probe.threads = threads;
        probe.resident_blocks = 1;
        probe.load_window_bytes = plan->l2_bytes;
        wg_sweep_plan_add(plan, wg_probe_looping(plan, probe, plan->dram_bytes));
    }
}

/* So few SMs that only their own links to L2 limit them. */
static void links(struct wg_sweep_plan *plan)
{
    plan->sweep = "links";
    WG_FOR (blocks, 1, 4, 8) {
        WG_FOR (width, 4, 16) {
            WG_FOR (mix, 1, 2, 3) {
                struct wg_probe probe = wg_probe_stream(mix & 1 ? 4 : 0, mix & 2 ? 4 : 0, width);
                probe.threads = 1024;
                probe.rounds = 256 / width;
                uint64_t block_bytes = 256ULL * probe.threads * (probe.loads + probe.stores);
                wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, blocks * block_bytes));
            }
        }
        struct wg_probe partial = wg_probe_stream(0, 1, 4);
        partial.threads = 1024;
        partial.rounds = 16;
        partial.store_stride_bytes = 128;
        wg_sweep_plan_add(plan, wg_probe_spanning(plan, partial, blocks * 2ULL * WG_MIB));
    }
}

void wg_sweep_latency(struct wg_sweep_plan *plan)
{
    links(plan);
    rewritten(plan);
    written_elsewhere(plan);
    strided_hits(plan);
    matrix_walks(plan);
    exchanges(plan);
    uncached(plan);
    plan->sweep = "latency-l1";
    add_loads(plan, wg_probe_stream(1, 0, 4), 8 * WG_KIB);
    add_loads(plan, wg_probe_stream(4, 0, 4), 8 * WG_KIB);
    WG_FOR (window, plan->l2_bytes, 0) {
        plan->sweep = window ? "latency-l2" : "latency-dram";
        WG_FOR (loads, 1, 4) {
            WG_FOR (width, 4, 16) {
                add_loads(plan, wg_probe_stream(loads, 0, width), window);
                add_loads(plan, wg_probe_stream(loads, loads, width), window);
            }
        }
    }
}
