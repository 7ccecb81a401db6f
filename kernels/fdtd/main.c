#include "kernels/fdtd/fdtd.h"
#include "kernels/fdtd/truth.h"
#include "kernels/harness/gpu.h"
#include "kernels/harness/result.h"
#include "kernels/harness/workload.h"

#include <limits.h>
#include <stdlib.h>

enum { REFERENCE = WG_FDTD_FUSED + 1 };

static const struct wg_solver_variant variants[] = {
    [WG_FDTD_NAIVE] = {"naive", "A thread walks the contiguous axis", false},
    [WG_FDTD_MARCH] = {"march", "Lanes along x, marching in z", false},
    [WG_FDTD_CELL] = {"cell", "A thread per cell, in 3-D blocks", false},
    [WG_FDTD_FLAT] = {"flat", "A thread per cell, by a flat index", false},
    [WG_FDTD_FLEXIBLE] = {"flexible", "Tunable block shape, cells per thread and padding", false},
    [WG_FDTD_FUSED] = {"fused", "Flexible, with H and E updated in one pass", false},
    [REFERENCE] = {"reference", "Plain C on one CPU core", true},
};

static const struct {
    struct wg_extent block;
    int block_axes, cells_per_thread, pad;
} defaults[] = {
    [WG_FDTD_NAIVE] = {{32, 4, 1}, 2, 1, 1},     [WG_FDTD_MARCH] = {{32, 4, 1}, 2, 1, 1},
    [WG_FDTD_CELL] = {{32, 8, 1}, 3, 1, 1},      [WG_FDTD_FLAT] = {{256, 1, 1}, 1, 1, 1},
    [WG_FDTD_FLEXIBLE] = {{64, 2, 1}, 3, 1, 32}, [WG_FDTD_FUSED] = {{64, 4, 1}, 3, 8, 32},
};

static struct {
    int variant, steps, cells_per_thread, pad;
    struct wg_extent size, block;
} settings = {.steps = 50};

/* A variant with fewer thread axes takes the block's threads on the axes that it has. */
static struct wg_extent block_of(int variant)
{
    struct wg_extent block = wg_extent_or(settings.block, defaults[variant].block);
    if (defaults[variant].block_axes == 1)
        return (struct wg_extent){block.x * block.y * block.z, 1, 1};
    if (defaults[variant].block_axes == 2)
        return (struct wg_extent){block.x, block.y * block.z, 1};
    return block;
}

static struct wg_fdtd_fields allocate_fields(size_t bytes)
{
    struct wg_fdtd_fields f;
    float **components[] = {&f.ex, &f.ey, &f.ez, &f.hx, &f.hy, &f.hz};
    for (int i = 0; i < WG_LENGTH(components); i++)
        *components[i] = wg_gpu_allocate(bytes);
    return f;
}

static void free_fields(struct wg_fdtd_fields f)
{
    float *components[] = {f.ex, f.ey, f.ez, f.hx, f.hy, f.hz};
    for (int i = 0; i < WG_LENGTH(components); i++)
        wg_gpu_free(components[i]);
}

static void download_electric(const struct wg_fdtd_solver *solver, float *electric)
{
    const float *components[] = {solver->fields.ex, solver->fields.ey, solver->fields.ez};
    size_t points = wg_fdtd_grid_points(solver->grid), cells = wg_extent_count(solver->grid.size);
    float *padded = wg_host_allocate(points, sizeof *padded);
    for (int axis = 0; axis < 3; axis++) {
        wg_gpu_copy(padded, components[axis], points * sizeof *padded);
        wg_fdtd_grid_pack(solver->grid, padded, electric + axis * cells);
    }
    free(padded);
}

static void step(void *state)
{
    struct wg_fdtd_solver *solver = state;
    if (solver->variant != WG_FDTD_FUSED) {
        wg_fdtd_launch_passes(solver);
        return;
    }
    wg_fdtd_launch_fused(solver);
    struct wg_fdtd_fields computed = solver->spare;
    solver->spare = solver->fields;
    solver->fields = computed;
}

static double solve_on_gpu(const struct wg_fdtd_cavity *cavity, float *electric)
{
    int variant = settings.variant;
    struct wg_fdtd_solver solver = {
        .variant = variant,
        .grid =
            wg_fdtd_grid_create(cavity->size, settings.pad ? settings.pad : defaults[variant].pad),
        .block = block_of(variant),
        .cells_per_thread = settings.cells_per_thread ? settings.cells_per_thread
                                                      : defaults[variant].cells_per_thread,
    };
    size_t component_bytes = wg_fdtd_grid_points(solver.grid) * sizeof(float);
    wg_gpu_require((variant == WG_FDTD_FUSED ? 12.0 : 6.0) * component_bytes);
    solver.fields = allocate_fields(component_bytes);
    if (variant == WG_FDTD_FUSED)
        solver.spare = allocate_fields(component_bytes);

    wg_fdtd_launch_initialise(&solver, cavity);
    double seconds = wg_gpu_time_steps(step, &solver, cavity->steps);
    if (electric)
        download_electric(&solver, electric);
    free_fields(solver.fields);
    free_fields(solver.spare);
    return seconds;
}

static wg_fdtd_solve_fn *choose_solver(int variant)
{
    settings.variant = variant;
    return variant == REFERENCE ? wg_fdtd_reference_solve : solve_on_gpu;
}

static void run(int variant)
{
    struct wg_fdtd_cavity cavity = {wg_extent_or(settings.size, (struct wg_extent){384, 384, 384}),
                                    WG_FDTD_ALL_AXES, settings.steps};
    double seconds = choose_solver(variant)(&cavity, NULL);
    double cells = wg_extent_count(cavity.size), cell_bytes = variant == WG_FDTD_FUSED ? 48 : 72;
    wg_result_timing(
        (struct wg_timing){"step", seconds, cells / 1e6, "Mcells/s", cells * cell_bytes});
}

static bool check(int variant)
{
    wg_fdtd_solve_fn *solve = choose_solver(variant);
    bool passed = wg_fdtd_check_modes(solve);
    passed &=
        wg_fdtd_check_box(solve, wg_extent_or(settings.size, (struct wg_extent){141, 19, 23}));
    return passed;
}

int main(int argc, char **argv)
{
    static const struct wg_workload workload = {
        .summary = "A 3-D Yee FDTD solver in FP32, with the cells dealt to threads in six ways.",
        .example = "--variant flexible --block 64x4,128x2 --cells-per-thread 1,4",
        .variants = variants,
        .variant_count = WG_LENGTH(variants),
        .options =
            {
                {"size", WG_OPTION_SIZE, &settings.size,
                 "Cells (default: 384; 141x19x23 in a check)", .least = 2, .most = 65535},
                {"steps", WG_OPTION_COUNT, &settings.steps, "Time steps (default: 50)", .least = 1,
                 .most = INT_MAX},
                {"block", WG_OPTION_BLOCK, &settings.block,
                 .help = "Threads per block (default: the variant's own)"},
                {"cells-per-thread", WG_OPTION_COUNT, &settings.cells_per_thread,
                 "Along z, in flexible and fused (default: tuned)", .least = 1, .most = 65535},
                {"pad", WG_OPTION_COUNT, &settings.pad,
                 "Pad rows to a multiple of N floats (default: 32 in flexible and fused, else 1)",
                 .least = 1, .most = 4096},
            },
        .run = run,
        .check = check,
    };
    return wg_workload_main(&workload, argc, argv);
}
