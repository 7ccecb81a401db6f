#include "kernels/harness/gpu.h"
#include "kernels/harness/result.h"
#include "kernels/harness/workload.h"
#include "kernels/multigrid/on_gpu.h"
#include "kernels/multigrid/reference.h"

#include <limits.h>
#include <math.h>
#include <sys/param.h>

enum { HYBRID = WG_MG_PREFETCH + 1, REFERENCE };
enum { CYCLE };

static const struct wg_solver_variant variants[] = {
    [WG_MG_SIMPLE] = {"simple", "A thread per point, on NAS's arrays with ghost cells", false},
    [WG_MG_TILE] = {"tile", "A tile and its halo in shared memory", false},
    [WG_MG_MARCH] = {"march", "Marching in z with plane sums in registers; no ghost cells", false},
    [WG_MG_COARSENED] = {"coarsened", "Marching with several points per thread", false},
    [WG_MG_PREFETCH] = {"prefetch", "Coarsened, from two buffers that are filled ahead", false},
    [HYBRID] = {"hybrid", "Prefetch, with the coarsest levels on the CPU", false},
    [REFERENCE] = {"reference", "Plain C on one CPU core", true},
};

/* For 256 points a side. A smaller problem marches through fewer planes. */
enum { TUNED_LEVELS = 8 };
static const struct wg_mg_tuning default_tuning[] = {
    [WG_MG_SIMPLE] = {WG_MG_SIMPLE, {32, 8, 1}, 1, 1},
    [WG_MG_TILE] = {WG_MG_TILE, {32, 4, 2}, 1, 1},
    [WG_MG_MARCH] = {WG_MG_MARCH, {64, 4, 1}, 32, 1},
    [WG_MG_COARSENED] = {WG_MG_COARSENED, {64, 2, 1}, 32, 2},
    [WG_MG_PREFETCH] = {WG_MG_PREFETCH, {64, 4, 1}, 32, 1},
    [HYBRID] = {WG_MG_PREFETCH, {64, 4, 1}, 32, 1},
};

static struct {
    int nas_class, size_choice, steps, operation, planes, points_choice, pad, cpu_levels;
    struct wg_extent block;
} settings = {
    .nas_class = WG_MG_CLASS_A, .size_choice = -1, .points_choice = -1, .pad = 1, .cpu_levels = 3};

static void cycle(void *solver)
{
    wg_mg_iterate(solver);
}

static void resid(void *solver)
{
    wg_mg_update_residual(solver);
}

static void psinv(void *state)
{
    struct wg_mg_solver *solver = state;
    solver->operators->psinv(solver, solver->problem.levels, solver->problem.smoother);
}

static void rprj3(void *state)
{
    struct wg_mg_solver *solver = state;
    solver->operators->rprj3(solver, solver->problem.levels);
}

static void interp(void *state)
{
    struct wg_mg_solver *solver = state;
    solver->operators->interp(solver, solver->problem.levels);
}

/* A cycle is five operators on the finest level, and four on the others, which add a seventh. */
static const struct {
    const char *name;
    void (*step)(void *solver);
    double point_bytes;
} operations[] = {
    [CYCLE] = {"cycle", cycle, 98 + 74.0 / 7},
    {"resid", resid, 24},
    {"psinv", psinv, 24},
    {"rprj3", rprj3, 9},
    {"interp", interp, 17},
};

static struct wg_mg_problem chosen_problem(void)
{
    struct wg_mg_problem problem = wg_mg_problem_of_class(settings.nas_class);
    int levels =
        settings.size_choice < 0 ? problem.levels : WG_MG_LEAST_LEVELS + settings.size_choice;
    int iterations = settings.steps ? settings.steps : problem.iterations;
    if (levels != problem.levels || iterations != problem.iterations)
        problem = (struct wg_mg_problem){levels, iterations, problem.smoother, 0};
    return problem;
}

static struct wg_mg_gpu_options chosen_options(int variant, int levels)
{
    struct wg_mg_tuning tuning = default_tuning[variant];
    tuning.block = wg_extent_or(settings.block, tuning.block);
    tuning.planes =
        settings.planes ? settings.planes : tuning.planes >> MAX(TUNED_LEVELS - levels, 0);
    if (settings.points_choice >= 0)
        tuning.points_per_thread = 1 << settings.points_choice;
    return (struct wg_mg_gpu_options){tuning, settings.pad,
                                      variant == HYBRID ? settings.cpu_levels : 0};
}

struct outcome {
    double step_seconds, norm;
};

static struct outcome solve_on_gpu(int variant, struct wg_mg_problem problem, int operation)
{
    struct wg_mg_solver *solver =
        wg_mg_gpu_create(problem, chosen_options(variant, problem.levels));
    wg_mg_gpu_start(solver);
    struct outcome outcome = {
        wg_gpu_time_steps(operations[operation].step, solver, problem.iterations), 0};
    if (operation == CYCLE)
        outcome.norm = wg_mg_gpu_norm(solver);
    wg_mg_gpu_destroy(solver);
    return outcome;
}

static struct outcome solve_on_cpu(struct wg_mg_problem problem, int operation)
{
    struct wg_mg_solver *solver = wg_mg_reference_create(problem);
    wg_mg_reference_start(solver);
    double seconds = wg_host_time_steps(operations[operation].step, solver, problem.iterations);
    struct outcome outcome = {seconds, wg_mg_reference_norm(solver)};
    wg_mg_reference_destroy(solver);
    return outcome;
}

static struct outcome solve(int variant, struct wg_mg_problem problem, int operation)
{
    return variant == REFERENCE ? solve_on_cpu(problem, operation)
                                : solve_on_gpu(variant, problem, operation);
}

static void run(int variant)
{
    struct wg_mg_problem problem = chosen_problem();
    struct outcome outcome = solve(variant, problem, settings.operation);
    double points = ldexp(1, 3 * problem.levels);
    wg_result_timing((struct wg_timing){operations[settings.operation].name, outcome.step_seconds,
                                        points / 1e6, "Mpoints/s",
                                        points * operations[settings.operation].point_bytes});
    if (settings.operation == CYCLE)
        wg_result_note("norm %.12e after %d iterations", outcome.norm, problem.iterations);
}

static bool check(int variant)
{
    struct wg_mg_problem problem = chosen_problem();
    if (variant == REFERENCE && problem.nas_norm == 0)
        wg_exit_usage("the reference can be checked only at a class's own --size and --steps");
    double norm = solve(variant, problem, CYCLE).norm;
    if (problem.nas_norm > 0)
        return wg_mg_check_norm("norm, relative to NAS's", norm, problem.nas_norm);
    return wg_mg_check_norm("norm, relative to the C reference's", norm,
                            wg_mg_reference_solve(problem));
}

int main(int argc, char **argv)
{
    static const struct wg_workload workload = {
        .summary = "The NAS MG multigrid problem in FP64, from a simple mapping to a tuned one.",
        .example = "--variant march --operator resid --block 32x8,64x4 --planes 8,16",
        .variants = variants,
        .variant_count = WG_LENGTH(variants),
        .options =
            {
                {"class", WG_OPTION_CHOICE, &settings.nas_class,
                 "NAS's problem: 32, 128, 256 and 256 points a side (default: A)",
                 .choices = "S|W|A|B"},
                {"size", WG_OPTION_CHOICE, &settings.size_choice,
                 "Points a side (default: the class's)",
                 .choices = "4|8|16|32|64|128|256|512|1024"},
                {"steps", WG_OPTION_COUNT, &settings.steps, "Iterations (default: the class's)",
                 .least = 1, .most = INT_MAX},
                {"operator", WG_OPTION_CHOICE, &settings.operation,
                 "Time whole V-cycles (default), or one operator on the finest level",
                 .choices = "cycle|resid|psinv|rprj3|interp"},
                {"block", WG_OPTION_BLOCK, &settings.block,
                 .help = "Threads per block in resid and psinv (default: the variant's own)"},
                {"planes", WG_OPTION_COUNT, &settings.planes,
                 "That a thread marches through on the finest level (default: tuned)", .least = 1,
                 .most = 1 << WG_MG_MOST_LEVELS},
                {"points-per-thread", WG_OPTION_CHOICE, &settings.points_choice,
                 "Along y, from coarsened on (default: tuned)", .choices = "1|2|4"},
                {"pad", WG_OPTION_COUNT, &settings.pad,
                 "Align and pad rows to a multiple of N doubles, in simple and tile (default: 1)",
                 .least = 1, .most = 64},
                {"cpu-levels", WG_OPTION_COUNT, &settings.cpu_levels,
                 "How many of the coarsest levels hybrid leaves to the CPU (default: 3)",
                 .least = 1, .most = WG_MG_MOST_LEVELS - 1},
            },
        .run = run,
        .check = check,
    };
    return wg_workload_main(&workload, argc, argv);
}
