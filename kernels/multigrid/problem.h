/* The NAS MG benchmark: a Poisson problem on a periodic cube, and its published results. */
#ifndef WG_KERNELS_MULTIGRID_PROBLEM_H
#define WG_KERNELS_MULTIGRID_PROBLEM_H

#include "kernels/harness/basics.h"

enum { WG_MG_CHARGES = 20, WG_MG_LEAST_LEVELS = 2, WG_MG_MOST_LEVELS = 10 };
enum wg_mg_class { WG_MG_CLASS_S, WG_MG_CLASS_W, WG_MG_CLASS_A, WG_MG_CLASS_B };

/* A 27-point operator, by how many coordinates of a point differ from the centre's. */
struct wg_mg_weights {
    double centre, face, edge, corner;
};

struct wg_mg_problem {
    int levels; /* The finest has 2^levels points a side. */
    int iterations;
    struct wg_mg_weights smoother;
    double nas_norm; /* The final residual that NAS publishes; 0 for any other problem. */
};

/* A point where the right-hand side is not 0. */
struct wg_mg_charge {
    int x, y, z;
    double value;
};

struct wg_mg_problem wg_mg_problem_of_class(enum wg_mg_class nas_class);

/* +1 at the ten largest of NAS's random numbers, and -1 at the ten smallest. A grid needs
 * WG_MG_LEAST_LEVELS to have room for them. */
void wg_mg_problem_charges(int levels, struct wg_mg_charge charges[WG_MG_CHARGES]);

/* Prints whether `norm` is within NAS's relative 1e-8 of `truth`, and returns it. Norms that
 * have converged to rounding noise need only agree within that. */
bool wg_mg_check_norm(const char *what, double norm, double truth);

#endif
