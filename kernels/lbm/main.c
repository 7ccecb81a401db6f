#include "kernels/harness/gpu.h"
#include "kernels/harness/result.h"
#include "kernels/harness/workload.h"
#include "kernels/lbm/lattice.h"
#include "kernels/lbm/lbm.h"
#include "kernels/lbm/truth.h"
#include "kernels/lbm/vtk.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REFERENCE = WG_LBM_PULL + 1 };

static const struct wg_solver_variant variants[] = {
    [WG_LBM_AOS] = {"aos", "Array of structs", false},
    [WG_LBM_PUSH] = {"push", "Struct of arrays; the stores stream", false},
    [WG_LBM_SHARED] = {"shared", "Push, with the shift in x through shared memory", false},
    [WG_LBM_SPLIT] = {"split", "The stores stream in y and z, the loads in x", false},
    [WG_LBM_PULL] = {"pull", "The loads stream", false},
    [REFERENCE] = {"reference", "Plain C on one CPU core, in FP64", true},
};

static struct {
    int variant, flow, fp64, reynolds, steps;
    struct wg_extent size, block;
    const char *vtk_path;
} settings = {.reynolds = 100, .steps = 100};

static size_t cell_bytes(void)
{
    bool fp64 = settings.fp64 || settings.variant == REFERENCE;
    return WG_LBM_DIRECTIONS * (fp64 ? sizeof(double) : sizeof(float));
}

static void step(void *state)
{
    struct wg_lbm_lattice *lattice = state;
    wg_lbm_launch_step(lattice);
    void *computed = lattice->next;
    lattice->next = lattice->current;
    lattice->current = computed;
}

static double solve_on_gpu(const struct wg_lbm_flow *flow, struct wg_lbm_cell *field)
{
    size_t cells = wg_extent_count(flow->size);
    wg_gpu_require(2.0 * cells * cell_bytes());
    /* A block that spans a row lets the shared variant keep every store aligned. */
    struct wg_extent row = {flow->size.x < 256 ? wg_divide_up(flow->size.x, 32) * 32 : 256, 1, 1};
    struct wg_lbm_lattice lattice = {
        .variant = settings.variant,
        .fp64 = settings.fp64,
        .block = wg_extent_or(settings.block, row),
        .flow = *flow,
        .current = wg_gpu_allocate(cells * cell_bytes()),
        .next = wg_gpu_allocate(cells * cell_bytes()),
    };
    wg_lbm_launch_initialise(&lattice);
    double seconds = wg_gpu_time_steps(step, &lattice, flow->steps);
    if (field) {
        /* The spare lattice is larger than the field. */
        wg_lbm_launch_measure(&lattice, lattice.next);
        wg_gpu_copy(field, lattice.next, cells * sizeof *field);
    }
    wg_gpu_free(lattice.current);
    wg_gpu_free(lattice.next);
    return seconds;
}

static wg_lbm_solve_fn *choose_solver(int variant)
{
    settings.variant = variant;
    return variant == REFERENCE ? wg_lbm_reference_solve : solve_on_gpu;
}

/* Before the run, which may be long. It touches no file. */
static bool can_write(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return access(path, W_OK) == 0 || (errno == ENOENT && access(dirname(copy), W_OK) == 0);
}

static void save_field(struct wg_extent size, const struct wg_lbm_cell *field)
{
    for (size_t i = 0; i < wg_extent_count(size); i++)
        if (!isfinite(field[i].density))
            wg_exit_failure("the flow blew up; lower --reynolds or raise --size");
    FILE *file = fopen(settings.vtk_path, "wb");
    if (!file || !wg_lbm_write_vtk(file, size, field) || fclose(file) != 0)
        wg_exit_failure("cannot write %s: %s", settings.vtk_path, strerror(errno));
}

static struct wg_extent chosen_size(struct wg_extent fallback)
{
    if (wg_extent_count(settings.size) > INT_MAX)
        wg_exit_failure("the lattice does not fit: it must have fewer than 2^31 cells");
    return wg_extent_or(settings.size, fallback);
}

static void run(int variant)
{
    struct wg_extent size = chosen_size((struct wg_extent){256, 256, 256});
    struct wg_lbm_flow flow = settings.flow == WG_LBM_CAVITY
                                  ? wg_lbm_cavity(size, settings.reynolds, settings.steps)
                                  : wg_lbm_taylor_green(size, 0, settings.steps);
    if (settings.vtk_path && !can_write(settings.vtk_path))
        wg_exit_failure("cannot write %s: %s", settings.vtk_path, strerror(errno));
    size_t cells = wg_extent_count(size);
    struct wg_lbm_cell *field = settings.vtk_path ? wg_host_allocate(cells, sizeof *field) : NULL;
    double seconds = choose_solver(variant)(&flow, field);
    wg_result_timing(
        (struct wg_timing){"step", seconds, cells / 1e6, "MLUPs", 2.0 * cells * cell_bytes()});
    if (field)
        save_field(size, field);
    free(field);
}

static bool check(int variant)
{
    wg_lbm_solve_fn *solve = choose_solver(variant);
    bool passed = wg_lbm_check_taylor_green(solve);
    passed &= wg_lbm_check_cavity(solve);
    if (variant != REFERENCE) {
        struct wg_extent size = chosen_size((struct wg_extent){301, 11, 7});
        passed &= wg_lbm_check_against_reference(solve, size, settings.fp64 ? 1e-13 : 1e-5);
    }
    return passed;
}

int main(int argc, char **argv)
{
    static const struct wg_workload workload = {
        .summary = "A D3Q19 lattice Boltzmann solver, in five memory layouts.",
        .example = "--variant push,pull --size 256 --block 64,128,256",
        .variants = variants,
        .variant_count = WG_LENGTH(variants),
        .options =
            {
                {"size", WG_OPTION_SIZE, &settings.size,
                 "Cells (default: 256; 301x11x7 in a check)", .least = 1, .most = 65535},
                {"steps", WG_OPTION_COUNT, &settings.steps, "Time steps (default: 100)", .least = 1,
                 .most = INT_MAX},
                {"precision", WG_OPTION_CHOICE, &settings.fp64,
                 "Of the populations (default: fp32)", .choices = "fp32|fp64"},
                {"flow", WG_OPTION_CHOICE, &settings.flow,
                 "Decaying vortices (default), or a lid-driven cavity",
                 .choices = "taylor-green|cavity"},
                {"reynolds", WG_OPTION_COUNT, &settings.reynolds,
                 "The cavity's Reynolds number (default: 100)", .least = 1, .most = 100000},
                {"block", WG_OPTION_BLOCK, &settings.block,
                 .help = "Threads per block (default: a row, up to 256)"},
                {"vtk", WG_OPTION_PATH, &settings.vtk_path,
                 .help =
                     "Write the final density and velocity there (of the last run, in a sweep)"},
            },
        .run = run,
        .check = check,
    };
    return wg_workload_main(&workload, argc, argv);
}
