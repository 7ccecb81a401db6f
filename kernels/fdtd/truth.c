#include "kernels/fdtd/truth.h"

#include "kernels/harness/result.h"

#include <stdlib.h>

/* FP32 rounding over hundreds of steps, on a wave of height 1. */
static const double tolerance = 2e-5;

double wg_fdtd_mode_factor(int a, int b, int steps)
{
    double x = sin(M_PI / (2 * a)), y = sin(M_PI / (2 * b));
    double angle = 2 * asin(WG_FDTD_COURANT * sqrt(x * x + y * y));
    return cos((steps + 0.5) * angle) / cos(angle / 2);
}

static double largest_error(wg_fdtd_solve_fn *solve, struct wg_fdtd_cavity cavity)
{
    const int sides[3] = {cavity.size.x, cavity.size.y, cavity.size.z};
    float *electric = wg_host_allocate(3 * wg_extent_count(cavity.size), sizeof *electric);
    solve(&cavity, electric);

    const float *value = electric;
    double worst = 0;
    for (int axis = 0; axis < 3; axis++) {
        double factor =
            wg_fdtd_mode_factor(sides[(axis + 1) % 3], sides[(axis + 2) % 3], cavity.steps);
        for (int z = 0; z < cavity.size.z; z++)
            for (int y = 0; y < cavity.size.y; y++)
                for (int x = 0; x < cavity.size.x; x++) {
                    double exact = factor * wg_fdtd_initial_value(&cavity, axis, x, y, z);
                    worst = wg_result_worst(worst, *value++ - exact);
                }
    }
    free(electric);
    return worst;
}

bool wg_fdtd_check_modes(wg_fdtd_solve_fn *solve)
{
    static const struct wg_extent sizes[] = {{5, 32, 24}, {24, 5, 32}, {32, 24, 5}};
    static const char *const names[] = {"Ex mode, largest error", "Ey mode, largest error",
                                        "Ez mode, largest error"};
    bool passed = true;
    for (int axis = 0; axis < 3; axis++) {
        double error = largest_error(solve, (struct wg_fdtd_cavity){sizes[axis], 1U << axis, 500});
        passed &= wg_result_check(names[axis], error, 0, tolerance);
    }
    return passed;
}

bool wg_fdtd_check_box(wg_fdtd_solve_fn *solve, struct wg_extent size)
{
    double error = largest_error(solve, (struct wg_fdtd_cavity){size, WG_FDTD_ALL_AXES, 25});
    return wg_result_check("three modes, largest error", error, 0, tolerance);
}
