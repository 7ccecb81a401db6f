#include "kernels/harness/result.h"
#include "kernels/harness/workload.h"
#include "kernels/sparsegrid/on_gpu.h"
#include "kernels/sparsegrid/truth.h"

#include <limits.h>
#include <sched.h>
#include <sys/param.h>

enum { NAIVE, TABLED, BLOCKED, SORTED, STATIC, DYNAMIC, REFERENCE };

static const struct wg_solver_variant variants[] = {
    [NAIVE] = {"naive", "Binomials computed by each thread; queries stored by point", false},
    [TABLED] = {"tabled", "Binomials from a table; queries stored by axis", false},
    [BLOCKED] = {"blocked", "A level vector per block; products of hats reused", false},
    [SORTED] = {"sorted", "Blocked, with the queries in Z-order", false},
    [STATIC] = {"static", "Sorted, shared with CPU threads by measured speed", false},
    [DYNAMIC] = {"dynamic", "Sorted, shared with CPU threads from a queue", false},
    [REFERENCE] = {"reference", "Tuned C on one CPU core", true},
};

static const struct wg_sg_gpu_options methods[] = {
    [NAIVE] = {WG_SG_COMPUTED, WG_SG_BY_POINT, .sorted = false},
    [TABLED] = {WG_SG_TABLED, WG_SG_BY_AXIS, .sorted = false},
    [BLOCKED] = {WG_SG_BLOCKED, WG_SG_REUSING, .sorted = false},
    [SORTED] = {WG_SG_BLOCKED, WG_SG_REUSING, .sorted = true},
    [STATIC] = {WG_SG_BLOCKED, WG_SG_REUSING, .sorted = true, .balancing = WG_SG_STATIC},
    [DYNAMIC] = {WG_SG_BLOCKED, WG_SG_REUSING, .sorted = true, .balancing = WG_SG_DYNAMIC},
};

static struct {
    int variant, axes, depth, queries, steps, subspaces_per_block, threads;
    struct wg_extent block;
} settings = {.axes = 10,
              .depth = 8,
              .queries = -1,
              .steps = 3,
              .subspaces_per_block = 128,
              .block = {128, 1, 1}};

static int cpu_threads(void)
{
    cpu_set_t cores = {0};
    sched_getaffinity(0, sizeof cores, &cores);
    return settings.threads ? settings.threads : MAX(CPU_COUNT(&cores) - 1, 1);
}

static struct wg_sg_outcome solve_on_gpu(const struct wg_sg_job *job)
{
    struct wg_sg_gpu_options options = methods[settings.variant];
    options.block_threads = wg_extent_count(settings.block);
    options.subspaces_per_block = settings.subspaces_per_block;
    options.cpu_threads = cpu_threads();
    struct wg_sg_outcome outcome = wg_sg_gpu_solve(job, options);
    if (options.balancing != WG_SG_GPU_ALONE && job->queries.count > 0)
        wg_result_note("split: %d queries on the GPU, %d (%.2f%%) on %d CPU threads",
                       job->queries.count - outcome.cpu_queries, outcome.cpu_queries,
                       100.0 * outcome.cpu_queries / job->queries.count, options.cpu_threads);
    return outcome;
}

static wg_sg_solve_fn *choose_solver(int variant)
{
    settings.variant = variant;
    return variant == REFERENCE ? wg_sg_reference_solve : solve_on_gpu;
}

/* Each point with a level above 0 on an axis is read and written once for that axis. */
static double hierarchise_bytes(const struct wg_sg_grid *grid)
{
    double updates = 0;
    for (uint32_t i = 0; i < wg_sg_subspaces(grid); i++)
        for (int t = 0; t < grid->axes; t++)
            updates += grid->subspaces[i].level[t] > 0 ? 1U << grid->subspaces[i].sum : 0;
    return 2 * sizeof(double) * updates;
}

static void run(int variant)
{
    struct wg_sg_grid *grid = wg_sg_grid_create(settings.axes, settings.depth);
    int queries = settings.queries < 0 ? 65536 : settings.queries;
    struct wg_sg_job job = {grid, WG_SG_PARABOLA, wg_sg_queries_create(grid->axes, queries), NULL,
                            settings.steps};
    struct wg_sg_outcome outcome = choose_solver(variant)(&job);
    wg_result_timing((struct wg_timing){"hierarchise", outcome.hierarchise_seconds,
                                        wg_sg_points(grid) / 1e6, "Mpoints/s",
                                        hierarchise_bytes(grid)});
    if (queries > 0)
        wg_result_timing(
            (struct wg_timing){"evaluate", outcome.evaluate_seconds, queries, "queries/s", 0});
    wg_sg_queries_destroy(job.queries);
    wg_sg_grid_destroy(grid);
}

static bool check_grid(wg_sg_solve_fn *solve, int axes, int depth, int queries)
{
    struct wg_sg_grid *grid = wg_sg_grid_create(axes, depth);
    wg_result_note("%d axes, depth %d, %u points:", axes, depth, wg_sg_points(grid));
    bool passed = wg_sg_check_parabola(solve, grid, queries);
    passed &= wg_sg_check_skewed(solve, grid, queries);
    wg_sg_grid_destroy(grid);
    return passed;
}

static bool check(int variant)
{
    wg_sg_solve_fn *solve = choose_solver(variant);
    bool passed = check_grid(solve, 5, 8, 1000);
    passed &= check_grid(solve, settings.axes, settings.depth,
                         settings.queries > 0 ? settings.queries : 1000);
    return passed;
}

int main(int argc, char **argv)
{
    static const struct wg_workload workload = {
        .summary = "Hierarchises a sparse grid in FP64, and evaluates it at scattered points.",
        .example = "--variant sorted --depth 11 --block 128,256 --subspaces-per-block 32,128",
        .variants = variants,
        .variant_count = WG_LENGTH(variants),
        .options =
            {
                {"dimensions", WG_OPTION_COUNT, &settings.axes, "Axes of the grid (default: 10)",
                 .least = 1, .most = WG_SG_MOST_AXES},
                {"depth", WG_OPTION_COUNT, &settings.depth,
                 "Levels (default: 8, for 1,862,145 points; 11 gives 127,574,017)", .least = 1,
                 .most = WG_SG_MOST_DEPTH},
                {"queries", WG_OPTION_COUNT, &settings.queries,
                 "Points to evaluate (default: 65536; 1000 in a check)", .least = 0,
                 .most = 1 << 30},
                {"steps", WG_OPTION_COUNT, &settings.steps,
                 "Runs of each phase, of which the fastest is printed (default: 3)", .least = 1,
                 .most = INT_MAX},
                {"block", WG_OPTION_BLOCK, &settings.block,
                 .help = "Threads per block in evaluation (default: 128)"},
                {"subspaces-per-block", WG_OPTION_COUNT, &settings.subspaces_per_block,
                 "Level vectors that a block evaluates (default: 128)", .least = 1,
                 .most = 1 << 24},
                {"threads", WG_OPTION_COUNT, &settings.threads,
                 "CPU threads in static and dynamic (default: all cores but one)", .least = 1,
                 .most = 4096},
            },
        .run = run,
        .check = check,
    };
    return wg_workload_main(&workload, argc, argv);
}
