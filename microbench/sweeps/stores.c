/* Stores that fill sectors only in part: strided, shifted, and field by field. */
#include "microbench/sweep.h"

static void add(struct wg_sweep_plan *plan, struct wg_probe probe, uint32_t window_bytes,
                uint64_t bytes)
{
    uint32_t arrays = probe.store_step_bytes ? 1 : probe.stores;
    probe.store_window_bytes = window_bytes / arrays;
    probe.load_window_bytes = window_bytes ? probe.store_window_bytes / 2 : 0;
    wg_sweep_plan_add(plan, wg_probe_spanning(plan, probe, bytes));
}

static void strided(struct wg_sweep_plan *plan, uint32_t window_bytes)
{
    WG_FOR (width, 4, 16) {
        WG_FOR (stride, 4, 8, 16, 32, 64, 128, 256, 1024) {
            if (stride < width)
                continue;
            struct wg_probe probe = wg_probe_stream(0, 4, width);
            probe.store_stride_bytes = stride;
            add(plan, probe, window_bytes, plan->buffer_bytes);
        }
    }
    WG_FOR (stride, 8, 24, 32, 48, 64, 80, 128, 200, 512) {
        struct wg_probe probe = wg_probe_stream(1, 1, 4);
        probe.store_stride_bytes = stride;
        add(plan, probe, window_bytes, plan->dram_bytes);
        probe.load_stride_bytes = stride;
        probe.in_place = 1;
        add(plan, probe, window_bytes, plan->dram_bytes);
    }
}

static void shifted(struct wg_sweep_plan *plan, uint32_t window_bytes)
{
    WG_FOR (shift, 0, 8, 32, 64) {
        WG_FOR (width, 4, 8) {
            WG_FOR (count, 1, 4, 64 / width) {
                struct wg_probe probe = wg_probe_stream(count, count, width);
                probe.store_shift_bytes = shift;
                add(plan, probe, window_bytes, plan->dram_bytes);
            }
        }
        struct wg_probe probe = wg_probe_stream(0, 4, 4);
        probe.store_shift_bytes = shift;
        add(plan, probe, window_bytes, plan->dram_bytes);
        probe.loads = 4;
        probe.load_shift_bytes = shift;
        add(plan, probe, window_bytes, plan->dram_bytes);
        probe.in_place = 1;
        add(plan, probe, window_bytes, plan->dram_bytes);
    }
}

static void records(struct wg_sweep_plan *plan, uint32_t window_bytes)
{
    WG_FOR (width, 4, 8, 16) {
        for (uint32_t fields = 2; fields * width <= (width == 8 ? 32 : 64); fields *= 2) {
            struct wg_probe probe = wg_probe_stream(0, fields, width);
            probe.store_step_bytes = width;
            probe.store_stride_bytes = fields * width;
            add(plan, probe, window_bytes, plan->dram_bytes / 2);
            probe.loads = fields;
            add(plan, probe, window_bytes, plan->dram_bytes);
            probe.load_step_bytes = width;
            probe.load_stride_bytes = fields * width;
            probe.in_place = 1;
            add(plan, probe, window_bytes, plan->dram_bytes);
        }
    }
}

/* What a shift costs depends on how many stores wait at once, and on how many of them are shifted.
 */
static void shifted_depth(struct wg_sweep_plan *plan)
{
    WG_FOR (count, 2, 4, 8, 16) {
        WG_FOR (warps, 16, 24, 32, 48, 64) {
            WG_FOR (threads, 128, 256) {
                struct wg_probe probe = wg_probe_stream(count, count, 4);
                probe.threads = threads;
                probe.resident_blocks = warps * 32 / threads;
                probe = wg_probe_spanning(plan, probe, plan->dram_bytes);
                if (threads == 128)
                    probe.store_step_bytes += 16; /* Every other array. */
                else
                    probe.store_shift_bytes = 4;
                wg_sweep_plan_add(plan, probe);
            }
        }
    }
}

/* L1 joins the stores of one warp while they stay within a few lines. */
static void joined(struct wg_sweep_plan *plan)
{
    WG_FOR (stride, 16, 20, 24, 28, 32, 48) {
        struct wg_probe probe = wg_probe_stream(0, 4, 4);
        probe.store_step_bytes = 4;
        probe.store_stride_bytes = stride;
        add(plan, probe, plan->l2_bytes, plan->dram_bytes / 2);
    }
}

/* Shifted stores with few loads to pace them. */
static void shifted_fan_out(struct wg_sweep_plan *plan)
{
    WG_FOR (stores, 2, 4, 8, 12) {
        WG_FOR (threads, 64, 128, 256, 1024) {
            WG_FOR (shift, 0, 12) {
                struct wg_probe probe = wg_probe_stream(1, stores, 4);
                probe.threads = threads;
                probe.store_shift_bytes = shift;
                add(plan, probe, 0, plan->dram_bytes);
            }
        }
    }
}

/* Shifted stores with no load at all. */
static void shifted_fills(struct wg_sweep_plan *plan)
{
    static const uint32_t shapes[][3] = {{1, 4, 1}, {1, 8, 1}, {1, 16, 1}, {2, 4, 1},
                                         {2, 8, 1}, {8, 4, 1}, {1, 4, 4},  {1, 8, 32}};
    for (size_t i = 0; i < WG_COUNT(shapes); i++) {
        WG_FOR (threads, 128, 256, 1024) {
            struct wg_probe probe = wg_probe_stream(0, shapes[i][0], shapes[i][1]);
            probe.rounds = shapes[i][2];
            probe.threads = threads;
            probe.store_shift_bytes = probe.width_bytes;
            add(plan, probe, 0, plan->dram_bytes / 2);
        }
    }
}

/* Records of which some fields are written: anew, from other records, or in place. */
static void fields(struct wg_sweep_plan *plan, uint32_t window_bytes)
{
    enum { FROM_ARRAYS, FROM_RECORDS, IN_PLACE };
    static const uint32_t shapes[][3] = {{1, 1, 4}, {1, 2, 8}, {3, 3, 4}, {3, 3, 8},
                                         {6, 3, 4}, {6, 3, 8}, {1, 8, 4}, {1, 12, 4}};
    for (size_t i = 0; i < WG_COUNT(shapes); i++) {
        WG_FOR (spare_fields, 0, 1, 11) {
            WG_FOR (source, FROM_ARRAYS, FROM_RECORDS, IN_PLACE) {
                struct wg_probe probe = wg_probe_stream(shapes[i][0], shapes[i][1], shapes[i][2]);
                uint32_t used = probe.loads > probe.stores ? probe.loads : probe.stores;
                probe.store_step_bytes = probe.width_bytes;
                probe.store_stride_bytes = (used + spare_fields) * probe.width_bytes;
                probe.load_step_bytes = source == FROM_ARRAYS ? 0 : probe.width_bytes;
                probe.load_stride_bytes =
                    source == FROM_ARRAYS ? probe.width_bytes : probe.store_stride_bytes;
                probe.in_place = source == IN_PLACE;
                add(plan, probe, window_bytes, plan->dram_bytes / 2);
            }
        }
    }
}

/* Each thread reads, writes or copies a run of its own, some elements in each round. */
static void runs(struct wg_sweep_plan *plan)
{
    static const uint32_t shapes[][3] = {{1, 1, 4}, {4, 4, 4},  {1, 1, 8},
                                         {0, 4, 8}, {4, 0, 16}, {1, 0, 8}};
    for (size_t i = 0; i < WG_COUNT(shapes); i++) {
        WG_FOR (length, 12, 32, 100) {
            WG_FOR (resident, 2, 8) {
                struct wg_probe probe = wg_probe_stream(shapes[i][0], shapes[i][1], shapes[i][2]);
                uint32_t width = probe.width_bytes,
                         count = probe.loads ? probe.loads : probe.stores;
                probe.resident_blocks = resident;
                probe.load_step_bytes = probe.store_step_bytes = width;
                probe.load_stride_bytes = probe.store_stride_bytes = length * width;
                probe = wg_probe_spanning(plan, probe, plan->dram_bytes / 2);
                probe.load_advance_bytes = probe.store_advance_bytes = count * width;
                probe.rounds = length / count;
                wg_sweep_plan_add(plan, probe);
            }
        }
    }
}

void wg_sweep_stores(struct wg_sweep_plan *plan)
{
    WG_FOR (window, plan->l2_bytes, 0) {
        plan->sweep = window ? "store-stride-l2" : "store-stride-dram";
        strided(plan, window);
        plan->sweep = window ? "store-shift-l2" : "store-shift-dram";
        shifted(plan, window);
        plan->sweep = window ? "store-record-l2" : "store-record-dram";
        records(plan, window);
    }
    plan->sweep = "store-shift-depth";
    shifted_depth(plan);
    plan->sweep = "store-shift-fan";
    shifted_fan_out(plan);
    plan->sweep = "store-shift-fill";
    shifted_fills(plan);
    plan->sweep = "store-fields";
    fields(plan, 0);
    plan->sweep = "store-runs";
    runs(plan);
    plan->sweep = "store-joined";
    joined(plan);
}
