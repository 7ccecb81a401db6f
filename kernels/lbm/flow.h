/* The flows that the LBM solvers compute, in lattice units. */
#ifndef WG_KERNELS_LBM_FLOW_H
#define WG_KERNELS_LBM_FLOW_H

#include "kernels/harness/basics.h"

#include <math.h>

enum wg_lbm_flow_kind {
    WG_LBM_TAYLOR_GREEN, /* Periodic vortices that decay. */
    WG_LBM_CAVITY, /* Walls in x and y, a lid on top of y that moves along x, periodic in z. */
};

struct wg_lbm_flow {
    enum wg_lbm_flow_kind kind;
    struct wg_extent size;
    int plane;    /* The vortices turn in the plane of this axis and the next. */
    double speed; /* Of the lid, or of the vortices along that axis. */
    double tau;   /* BGK relaxation time. */
    int steps;
};

struct wg_lbm_cell {
    double density;
    double velocity[3];
};

/* Computes a flow and returns the seconds that one step took. Unless `field` is NULL it receives
 * the final state, x fastest. */
typedef double wg_lbm_solve_fn(const struct wg_lbm_flow *flow, struct wg_lbm_cell *field);

/* The plain C solver: one thread, FP64. */
wg_lbm_solve_fn wg_lbm_reference_solve;

/* The faster component gets the speed 0.02, so that the flow is far below sound in any box. */
WG_INLINE struct wg_lbm_flow wg_lbm_taylor_green(struct wg_extent size, int plane, int steps)
{
    const int sides[3] = {size.x, size.y, size.z};
    const double speed = 0.02 * fmin(1.0, (double)sides[plane] / sides[(plane + 1) % 3]);
    struct wg_lbm_flow flow = {WG_LBM_TAYLOR_GREEN, size, plane, speed, 0.8, steps};
    return flow;
}

WG_INLINE struct wg_lbm_flow wg_lbm_cavity(struct wg_extent size, int reynolds, int steps)
{
    const double speed = 0.1, viscosity = speed * size.x / reynolds;
    struct wg_lbm_flow flow = {WG_LBM_CAVITY, size, 0, speed, 3 * viscosity + 0.5, steps};
    return flow;
}

WG_INLINE struct wg_lbm_cell wg_lbm_initial_cell(const struct wg_lbm_flow *flow, int x, int y,
                                                 int z)
{
    struct wg_lbm_cell cell = {1, {0, 0, 0}};
    if (flow->kind == WG_LBM_CAVITY)
        return cell;
    const int at[3] = {x, y, z}, size[3] = {flow->size.x, flow->size.y, flow->size.z};
    const int a = flow->plane, b = (a + 1) % 3;
    const double phase_a = 2 * M_PI * at[a] / size[a], phase_b = 2 * M_PI * at[b] / size[b];
    const double cos_a = cos(phase_a), cos_b = cos(phase_b);
    /* In an oblong box the second component is scaled, so that the flow stays free of sources. */
    const double speed_a = flow->speed, speed_b = flow->speed * size[b] / size[a];
    cell.velocity[a] = -speed_a * cos_a * sin(phase_b);
    cell.velocity[b] = speed_b * sin(phase_a) * cos_b;
    cell.density -= 0.75 * (speed_a * speed_a * (2 * cos_a * cos_a - 1) +
                            speed_b * speed_b * (2 * cos_b * cos_b - 1));
    return cell;
}

#endif
