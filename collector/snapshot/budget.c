#include "collector/snapshot/budget.h"

#include <sys/param.h>

enum { ALWAYS_REPLAYED = 48, TYPICAL_SLOWDOWN = 60 };
static const double usual_s = 2, usual_share = 0.08, utmost_s = 10, utmost_share = 0.1;
static const double short_kernel_s = 5e-3, least_allowance_s = 0.05;

static double usual_budget_s(const struct wg_budget *budget)
{
    return budget->fixed_s > 0 ? budget->fixed_s : MAX(usual_s, usual_share * budget->elapsed_s);
}

double wg_budget_left_s(const struct wg_budget *budget)
{
    double limit_s =
        budget->fixed_s > 0 ? budget->fixed_s : MAX(utmost_s, utmost_share * budget->elapsed_s);
    return limit_s - budget->spent_s;
}

bool wg_budget_allows(const struct wg_budget *budget, bool is_first_of_kernel, bool matters)
{
    if (wg_budget_left_s(budget) <= 0)
        return false;
    if (matters)
        return budget->replays < 2 * budget->max_replays + ALWAYS_REPLAYED;
    return budget->replays < budget->max_replays &&
           (budget->spent_s < usual_budget_s(budget) ||
            (is_first_of_kernel && budget->replays < ALWAYS_REPLAYED));
}

double wg_budget_cost_s(double duration_s)
{
    return TYPICAL_SLOWDOWN * duration_s;
}

/* Each long kernel gets a third of what is left, so that their sum stays bounded. */
uint64_t wg_budget_blocks(const struct wg_budget *budget, double duration_s, uint64_t blocks,
                          uint64_t fewest)
{
    double left_s = usual_budget_s(budget) - budget->spent_s;
    if (duration_s < short_kernel_s && left_s > 0)
        return 0;
    double share = MAX(left_s / 3, least_allowance_s) / wg_budget_cost_s(duration_s);
    uint64_t count = MAX((uint64_t)(MIN(share, 1) * (double)blocks), fewest);
    return count < blocks / 2 ? count : 0;
}
