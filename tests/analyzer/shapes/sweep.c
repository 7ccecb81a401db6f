/* Times FDTD and multigrid kernels in every block shape, at the sizes of their recordings. One
 * process does them all, since starting CUDA takes longer than a measurement. */
#include "kernels/fdtd/fdtd.h"
#include "kernels/harness/gpu.h"
#include "kernels/multigrid/multigrid.h"

#include <stdio.h>

enum { FDTD_SIDE = 320, MULTIGRID_SIDE = 256, STEPS = 5 };

struct recorded {
    const char *variant;
    int side;
    struct wg_extent *block; /* In `state`. */
    void (*step)(void *state);
    void *state;
};

static void time_shape(struct recorded recorded, struct wg_extent block)
{
    size_t threads = wg_extent_count(block);
    if (threads < 64 || threads > 1024 || block.x > recorded.side)
        return;
    *recorded.block = block;
    printf("%s\t%dx%dx%d\t%.1f\n", recorded.variant, block.x, block.y, block.z,
           1e6 * wg_gpu_time_steps(recorded.step, recorded.state, STEPS));
}

static void sweep(struct recorded recorded)
{
    static const int widths[] = {8, 16, 32, 64, 128, 160, 256, 320};
    for (int i = 0; i < WG_LENGTH(widths); i++)
        for (int y = 1; y <= 32; y *= 2)
            for (int z = 1; z <= 8; z *= 2)
                time_shape(recorded, (struct wg_extent){widths[i], y, z});
}

static void step_fdtd(void *solver)
{
    wg_fdtd_launch_passes(solver);
}

static void sweep_fdtd(const char *name, enum wg_fdtd_variant variant, int row_multiple)
{
    struct wg_extent size = {FDTD_SIDE, FDTD_SIDE, FDTD_SIDE};
    struct wg_fdtd_solver solver = {
        .variant = variant, .grid = wg_fdtd_grid_create(size, row_multiple), .cells_per_thread = 1};
    struct wg_fdtd_fields *f = &solver.fields;
    float **components[] = {&f->ex, &f->ey, &f->ez, &f->hx, &f->hy, &f->hz};
    for (int i = 0; i < WG_LENGTH(components); i++)
        *components[i] = wg_gpu_allocate(wg_fdtd_grid_points(solver.grid) * sizeof(float));
    sweep((struct recorded){name, FDTD_SIDE, &solver.block, step_fdtd, &solver});
    for (int i = 0; i < WG_LENGTH(components); i++)
        wg_gpu_free(*components[i]);
}

struct residual {
    struct wg_mg_stencil stencil;
    struct wg_mg_tuning tuning;
};

static void step_residual(void *state)
{
    const struct residual *residual = state;
    wg_mg_launch_resid(residual->stencil, residual->tuning);
}

static void sweep_residual(const char *name, enum wg_mg_mapping mapping, int planes)
{
    bool has_ghosts = wg_mg_has_ghosts(mapping);
    int row = MULTIGRID_SIDE + 2 * has_ghosts, origin = has_ghosts ? row * row + row + 1 : 0;
    double *arrays[3];
    for (int i = 0; i < WG_LENGTH(arrays); i++)
        arrays[i] = wg_gpu_allocate(((size_t)row * row * row + origin) * sizeof(double));
    struct residual residual = {
        .stencil = {.out = arrays[0] + origin,
                    .in = arrays[1] + origin,
                    .source = arrays[2] + origin,
                    .layout = {MULTIGRID_SIDE, row, row * row}},
        .tuning = {.mapping = mapping, .planes = planes, .points_per_thread = 1},
    };
    sweep(
        (struct recorded){name, MULTIGRID_SIDE, &residual.tuning.block, step_residual, &residual});
    for (int i = 0; i < WG_LENGTH(arrays); i++)
        wg_gpu_free(arrays[i]);
}

int main(void)
{
    printf("variant\tblock\tus\n");
    sweep_fdtd("fdtd_cell", WG_FDTD_CELL, 1);
    sweep_fdtd("fdtd_flexible", WG_FDTD_FLEXIBLE, 32);
    sweep_residual("resid_simple", WG_MG_SIMPLE, 1);
    sweep_residual("resid_march", WG_MG_MARCH, 32);
    return 0;
}
