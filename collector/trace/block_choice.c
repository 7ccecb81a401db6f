#include "collector/trace/block_choice.h"

#include <sys/param.h>

#include "base/occupancy.h"

enum { SHORTEST_CAP = 256, LONGEST_CAP = 2048, MAX_RESIDENT = 48 };

/* Where each run lies in the grid. The later ones are dropped first. */
static const double run_centres[WG_RUNS] = {0.5, 0.2, 0.8, 0.35};

static struct wg_sampled_block *find(struct wg_block_choice *choice, uint64_t block)
{
    for (uint32_t i = 0; i < choice->count; i++)
        if (choice->blocks[i].block == block)
            return &choice->blocks[i];
    return NULL;
}

static void add(struct wg_block_choice *choice, struct wg_sampled_block block)
{
    if (!find(choice, block.block))
        choice->blocks[choice->count++] = block;
}

/* A later run survives trimming only if warps are short, so it needs less room for each. */
static uint16_t cap_of(const struct wg_block_choice *choice, uint32_t run, uint32_t wave,
                       uint32_t run_warps)
{
    if (run == 0 && wave == 0)
        return choice->request_cap;
    return MIN(choice->request_cap, 2 * WG_REQUEST_BUDGET / ((run + 1) * run_warps));
}

static void add_run(struct wg_block_choice *choice, const struct wg_geometry *geometry,
                    uint32_t sm_count, uint32_t resident, uint32_t run)
{
    uint64_t blocks = wg_geometry_blocks(geometry), groups = (blocks + sm_count - 1) / sm_count;
    uint32_t length = MIN(2 * (uint64_t)resident, groups);
    uint64_t centre = (uint64_t)(run_centres[run] * (double)groups);
    uint64_t first = MIN(centre - MIN(centre, length / 2), groups - length);
    for (uint32_t i = 0; i < length; i++) {
        uint64_t group = first + i;
        uint32_t place = ((wg_mix32(group + 1) >> 8) + run * sm_count / WG_RUNS) % sm_count;
        uint64_t block =
            groups == 1 ? (uint64_t)(run_centres[run] * (double)blocks) : group * sm_count + place;
        uint8_t wave = i / resident;
        uint16_t cap = cap_of(choice, run, wave, length * wg_geometry_warps(geometry));
        if (block < blocks)
            add(choice, (struct wg_sampled_block){block, run, cap, wave, false});
    }
}

static int inner_axes(const uint32_t grid[3], uint64_t block)
{
    int count = 0;
    for (int axis = 0; axis < 3; block /= grid[axis++])
        count += block % grid[axis] > 0 && block % grid[axis] + 2 < grid[axis];
    return count;
}

static void add_neighbours(struct wg_block_choice *choice, const uint32_t grid[3])
{
    uint64_t origin = choice->blocks[0].block, step = 1;
    for (uint32_t i = 1; i < choice->count && choice->blocks[i].run == 0; i++) {
        uint64_t block = choice->blocks[i].block;
        if (choice->blocks[i].wave == 0 && inner_axes(grid, block) > inner_axes(grid, origin))
            origin = block;
    }
    for (int axis = 0; axis < 3; step *= grid[axis++]) {
        if (grid[axis] == 1)
            continue;
        uint64_t block =
            origin / step % grid[axis] + 1 < grid[axis] ? origin + step : origin - step;
        add(choice, (struct wg_sampled_block){block, WG_NEIGHBOUR_RUN, WG_NEIGHBOUR_CAP, 0, true});
        find(choice, block)->is_neighbour = true;
    }
}

void wg_choose_blocks(const struct wg_device *device, const struct wg_geometry *geometry,
                      struct wg_block_choice *choice)
{
    uint32_t sm_count = MAX(device->sm_count, 1);
    uint32_t resident = MIN(MAX(wg_resident_blocks(device, geometry), 1), MAX_RESIDENT);
    uint64_t groups = (wg_geometry_blocks(geometry) + sm_count - 1) / sm_count;
    uint32_t wave_warps = MIN(resident, groups) * wg_geometry_warps(geometry);
    choice->count = 0;
    choice->request_cap =
        MIN(MAX(WG_REQUEST_BUDGET / MAX(wave_warps, 1), SHORTEST_CAP), LONGEST_CAP);
    for (uint32_t run = 0; run < WG_RUNS; run++)
        add_run(choice, geometry, sm_count, resident, run);
    add_neighbours(choice, geometry->grid);
}
