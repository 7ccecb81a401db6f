#include "kernels/directives/sweep.h"
#include "kernels/harness/result.h"
#include "kernels/harness/workload.h"

#include <limits.h>
#include <math.h>

enum { REFERENCE_JACOBI = WG_RESID_COLUMNS + 1, REFERENCE_RESID };

static const struct wg_solver_variant variants[] = {
    [WG_JACOBI_ROWS] = {"jacobi-rows", "Five-point Jacobi sweep, lanes along rows", false},
    [WG_JACOBI_COLUMNS] = {"jacobi-columns", "The same, lanes down columns", false},
    [WG_RESID_ROWS] = {"resid-rows", "Multigrid's 27-point resid, lanes along rows", false},
    [WG_RESID_COLUMNS] = {"resid-columns", "The same, lanes down columns", false},
    [REFERENCE_JACOBI] = {"jacobi-c", "Jacobi in plain C on one CPU core", true},
    [REFERENCE_RESID] = {"resid-c", "resid in plain C on one CPU core", true},
};

static struct {
    int side, steps, on_cpu;
} settings = {.steps = 20};

static bool is_resid(int variant)
{
    return variant == WG_RESID_ROWS || variant == WG_RESID_COLUMNS || variant == REFERENCE_RESID;
}

static struct wg_sweep_outcome solve(int variant, int side)
{
    if (pow(side, is_resid(variant) ? 3 : 2) > INT_MAX)
        wg_exit_failure("the grid does not fit: it must have fewer than 2^31 points");
    if (variants[variant].on_cpu)
        return wg_sweep_run(wg_reference_model(),
                            is_resid(variant) ? WG_RESID_ROWS : WG_JACOBI_ROWS, side,
                            settings.steps);
    wg_linked_model()->open(settings.on_cpu);
    return wg_sweep_run(wg_linked_model(), variant, side, settings.steps);
}

static void run(int variant)
{
    bool resid = is_resid(variant);
    int usual_side = resid ? 258 : 4096, side = settings.side ? settings.side : usual_side;
    double points = pow(side - 2, resid ? 3 : 2);
    wg_result_timing((struct wg_timing){"sweep", solve(variant, side).seconds, points / 1e6,
                                        "Mpoints/s", points * (resid ? 24 : 16)});
}

static bool check(int variant)
{
    int usual_side = is_resid(variant) ? 45 : 301,
        side = settings.side ? settings.side : usual_side;
    return wg_result_check("sine mode, largest error", solve(variant, side).error, 0, 1e-12);
}

int main(int argc, char **argv)
{
    const struct wg_workload workload = {
        .summary = wg_linked_model()->summary,
        .example = "--variant jacobi-rows,jacobi-columns --size 1024,4096",
        .variants = variants,
        .variant_count = WG_LENGTH(variants),
        .options =
            {
                {"size", WG_OPTION_COUNT, &settings.side,
                 "Points a side, with the boundary (default: 4096 in Jacobi, 258 in resid)",
                 .least = 5, .most = 46340},
                {"steps", WG_OPTION_COUNT, &settings.steps, "Sweeps (default: 20)", .least = 1,
                 .most = INT_MAX},
                {"target", WG_OPTION_CHOICE, &settings.on_cpu,
                 "Where the same source runs (default: gpu)", .choices = "gpu|cpu"},
            },
        .run = run,
        .check = check,
    };
    return wg_workload_main(&workload, argc, argv);
}
