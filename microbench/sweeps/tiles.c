/* Blocks and arrays of two dimensions: narrow blocks, odd pitches, swapped axes, stencils and
 * marching. Neighbours in memory then belong to other SMs, or come much later. */
#include <stdbool.h>

#include "microbench/sweep.h"

struct tiling {
    uint32_t block_x, block_y;
    uint32_t columns;               /* Of threads. */
    uint32_t spare;                 /* Elements that each row is longer than its threads. */
    bool swaps_loads, swaps_stores; /* Then lanes are a row apart. */
};

static uint32_t arrays_of(const struct wg_probe *probe)
{
    return probe->load_fan ? probe->loads / probe->load_fan : probe->loads;
}

/* Gives the probe as many rows as make it span about `bytes`. Accesses without a step get an array
 * each. */
static struct wg_probe tiled(struct wg_probe probe, struct tiling tiling, uint64_t bytes)
{
    uint32_t width = probe.width_bytes;
    uint32_t arrays =
        (probe.load_step_bytes ? 1 : arrays_of(&probe)) + (probe.in_place ? 0 : probe.stores);
    uint32_t grid_y = bytes / arrays / probe.rounds / width / tiling.columns / tiling.block_y + 1;
    uint32_t rows = grid_y * tiling.block_y;
    uint32_t pitch = (tiling.columns + tiling.spare) * width,
             swapped = (rows + tiling.spare) * width;
    uint32_t plane = (tiling.columns + tiling.spare) * (rows + tiling.spare) * width;
    uint32_t array = (plane * probe.rounds / WG_KIB + 1) * WG_KIB;
    probe.kind = WG_PROBE_TILE;
    probe.threads = tiling.block_x * tiling.block_y;
    probe.block_x = tiling.block_x;
    probe.grid_x = tiling.columns / tiling.block_x;
    probe.blocks = probe.grid_x * grid_y;
    probe.load_stride_bytes = tiling.swaps_loads ? swapped : width;
    probe.load_pitch_bytes = tiling.swaps_loads ? width : pitch;
    probe.store_stride_bytes = tiling.swaps_stores ? swapped : width;
    probe.store_pitch_bytes = tiling.swaps_stores ? width : pitch;
    probe.load_advance_bytes = probe.store_advance_bytes = plane;
    probe.load_step_bytes = probe.load_step_bytes ? probe.load_step_bytes : array;
    probe.store_step_bytes = array;
    return probe;
}

static void block_widths(struct wg_sweep_plan *plan, uint64_t bytes)
{
    WG_FOR (width, 4, 8) {
        WG_FOR (block_x, 1, 2, 4, 8, 16, 32) {
            WG_FOR (spare, 0, 1) {
                struct tiling tiling = {block_x, 256 / block_x, 2560, spare, false, false};
                WG_FOR (loads, 1, 2) {
                    struct wg_probe probe = wg_probe_stream(loads, 1, width);
                    wg_sweep_plan_add(plan, tiled(probe, tiling, bytes));
                    probe.in_place = 1;
                    if (loads == 2)
                        wg_sweep_plan_add(plan, tiled(probe, tiling, bytes));
                }
            }
        }
    }
}

static void swapped_axes(struct wg_sweep_plan *plan, uint64_t bytes)
{
    static const uint32_t blocks[][2] = {{16, 16}, {32, 8}, {32, 32}, {128, 2}, {256, 1}, {8, 32}};
    WG_FOR (width, 4, 8) {
        for (size_t i = 0; i < WG_COUNT(blocks); i++) {
            WG_FOR (swaps, 1, 2, 3) {
                WG_FOR (spare, 0, 3) {
                    struct tiling tiling = {blocks[i][0], blocks[i][1], 4096,
                                            spare,        swaps & 1,    swaps & 2};
                    struct wg_probe probe = wg_probe_stream(swaps == 3 ? 2 : 1, 1, width);
                    wg_sweep_plan_add(plan, tiled(probe, tiling, bytes - 1));
                    probe.in_place = 1;
                    if (swaps == 3)
                        wg_sweep_plan_add(plan, tiled(probe, tiling, bytes / 2 - 1));
                }
            }
        }
    }
}

/* Several arrays at once, as in a solver: each read at one place or two, some of them updated. */
static void fields(struct wg_sweep_plan *plan, uint32_t rounds, uint32_t block_x)
{
    static const uint32_t shapes[][3] = {{4, 4, 4}, {4, 4, 8}, {6, 3, 4}, {6, 3, 8}, {12, 3, 4}};
    for (size_t i = 0; i < WG_COUNT(shapes); i++) {
        WG_FOR (spare, 0, 1, 8) {
            WG_FOR (in_place, 0, 1) {
                struct wg_probe probe = wg_probe_stream(shapes[i][0], shapes[i][1], shapes[i][2]);
                probe.rounds = rounds;
                probe.in_place = in_place;
                probe.load_fan = probe.loads == 12 ? 2 : 0;
                probe.load_near_bytes = probe.load_fan ? probe.width_bytes : 0;
                struct tiling tiling = {block_x, 256 / block_x, 384, spare, false, false};
                wg_sweep_plan_add(plan, tiled(probe, tiling, plan->dram_bytes));
            }
        }
    }
}

/* Boxes of 2 by 2 and 3 by 3, whose second axis is the row or the plane. */
static void stencils(struct wg_sweep_plan *plan, uint64_t bytes)
{
    enum { COLUMNS = 512, PLANE_ROWS = 256 };
    WG_FOR (width, 4, 8) {
        WG_FOR (side, 2, 3) {
            WG_FOR (block_x, 4, 16, 32, 128) {
                WG_FOR (spare, 0, 2) {
                    WG_FOR (across_planes, 0, 1) {
                        uint32_t pitch = (COLUMNS + spare) * width;
                        struct wg_probe probe = wg_probe_stream(side * side, 1, width);
                        probe.load_fan = side;
                        probe.load_near_bytes = across_planes ? pitch : width;
                        probe.load_step_bytes = across_planes ? PLANE_ROWS * pitch : pitch;
                        struct tiling tiling = {block_x, 256 / block_x, COLUMNS,
                                                spare,   false,         false};
                        wg_sweep_plan_add(plan, tiled(probe, tiling, bytes));
                    }
                }
            }
        }
    }
}

/* Planes that other SMs read again, ever later. */
static void far_planes(struct wg_sweep_plan *plan)
{
    WG_FOR (loads, 2, 4, 9) {
        WG_FOR (percent, 20, 30, 40, 50, 60, 70, 80, 100, 130) {
            struct wg_probe probe = wg_probe_stream(loads, 1, 8);
            probe.load_step_bytes =
                plan->device->l2_bytes / 100 * percent / (loads + 1) / (8 * WG_KIB) * 8 * WG_KIB;
            wg_sweep_plan_add(plan, tiled(probe, (struct tiling){128, 2, 1024, 0, false, false},
                                          plan->dram_bytes));
        }
    }
}

/* Blocks of one warp that go down columns, so that the other line of a chunk is asked for ever
 * later, as in a transposition by tiles. */
static void late_lines(struct wg_sweep_plan *plan)
{
    static const uint32_t shapes[][2] = {{9, 1}, {6, 3}, {4, 4}};
    for (size_t i = 0; i < WG_COUNT(shapes); i++) {
        WG_FOR (columns, 4, 16, 32, 64, 128, 256, 512, 2048) {
            struct wg_probe probe = wg_probe_stream(shapes[i][0], shapes[i][1], 4);
            probe.rounds = 4; /* Or dispatch would be the limit. */
            struct tiling tiling = {1, 32, columns, 0, true, true};
            wg_sweep_plan_add(plan, tiled(probe, tiling, plan->dram_bytes));
        }
    }
}

/* Stores alone: at an odd pitch, in narrow blocks, and down columns. */
static void fills(struct wg_sweep_plan *plan, uint64_t bytes)
{
    static const uint32_t blocks[][2] = {{4, 64}, {16, 16}, {32, 8}, {32, 32}, {128, 4}};
    WG_FOR (width, 4, 8) {
        for (size_t i = 0; i < WG_COUNT(blocks); i++) {
            WG_FOR (swaps, 0, 1) {
                struct tiling tiling = {blocks[i][0], blocks[i][1], 3200, !swaps, false, swaps};
                wg_sweep_plan_add(plan, tiled(wg_probe_stream(0, 1, width), tiling, bytes));
            }
        }
    }
}

void wg_sweep_tiles(struct wg_sweep_plan *plan)
{
    uint64_t large = 2ULL * plan->dram_bytes / 5, small = 2ULL * plan->l2_bytes;
    plan->sweep = "tile-width";
    block_widths(plan, large);
    plan->sweep = "tile-width-l2";
    block_widths(plan, small);
    plan->sweep = "tile-swapped";
    swapped_axes(plan, 256ULL * WG_MIB);
    plan->sweep = "tile-swapped-l2";
    swapped_axes(plan, small);
    plan->sweep = "tile-fields";
    fields(plan, 1, 16);
    fields(plan, 1, 32);
    fields(plan, 1, 128);
    plan->sweep = "tile-march";
    fields(plan, 128, 32);
    plan->sweep = "tile-stencil";
    stencils(plan, large);
    plan->sweep = "tile-fill";
    fills(plan, large / 2);
    plan->sweep = "tile-late";
    late_lines(plan);
    plan->sweep = "tile-planes";
    far_planes(plan);
}
