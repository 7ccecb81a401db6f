#include "kernels/multigrid/problem.h"

#include "kernels/harness/result.h"

#include <math.h>
#include <stdint.h>

enum { EACH_SIGN = WG_MG_CHARGES / 2 };

struct wg_mg_problem wg_mg_problem_of_class(enum wg_mg_class nas_class)
{
    const struct wg_mg_weights small = {-3.0 / 8, 1.0 / 32, -1.0 / 64, 0};
    const struct wg_mg_weights large = {-3.0 / 17, 1.0 / 33, -1.0 / 61, 0};
    const struct wg_mg_problem classes[] = {
        [WG_MG_CLASS_S] = {5, 4, small, 5.307707005734e-5},
        [WG_MG_CLASS_W] = {7, 4, small, 6.467329375339e-6},
        [WG_MG_CLASS_A] = {8, 4, small, 2.433365309069e-6},
        [WG_MG_CLASS_B] = {8, 20, large, 1.800564401355e-6},
    };
    return classes[nas_class];
}

struct candidate {
    uint64_t key;
    int cell;
};

/* Keeps the candidates with the largest keys, the least of them first. */
static void consider(struct candidate best[EACH_SIGN], struct candidate next)
{
    if (next.key <= best[0].key)
        return;
    int place = 0;
    for (; place + 1 < EACH_SIGN && best[place + 1].key < next.key; place++)
        best[place] = best[place + 1];
    best[place] = next;
}

void wg_mg_problem_charges(int levels, struct wg_mg_charge charges[WG_MG_CHARGES])
{
    const uint64_t multiplier = 1220703125, modulus = 1ULL << 46; /* 5^13 */
    struct candidate extremes[WG_MG_CHARGES] = {0};
    uint64_t random = 314159265;
    for (int cell = 0; cell < 1 << 3 * levels; cell++) {
        random = random * multiplier % modulus;
        consider(extremes, (struct candidate){random, cell});
        consider(extremes + EACH_SIGN, (struct candidate){modulus - random, cell});
    }
    int side = 1 << levels;
    for (int i = 0; i < WG_MG_CHARGES; i++) {
        int cell = extremes[i].cell;
        charges[i] = (struct wg_mg_charge){cell % side, cell / side % side, cell / side / side,
                                           i < EACH_SIGN ? 1 : -1};
    }
}

bool wg_mg_check_norm(const char *what, double norm, double truth)
{
    const double nas_tolerance = 1e-8, rounding = 1e-15; /* The charges are 1. */
    double scale = fmax(truth, rounding / nas_tolerance);
    return wg_result_check(what, (norm - truth) / scale, 0, nas_tolerance);
}
