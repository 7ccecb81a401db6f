#include "model/timing/stalls.h"

#include <math.h>

static double total_of(const struct wg_step_stalls *stalls, size_t steps, enum wg_stall_cause cause)
{
    double total = 0;
    for (size_t i = 0; i < steps; i++)
        total += stalls[i].cycles[cause];
    return total;
}

/* Where L2 or DRAM cannot keep up, the launch takes longer than its simulated SM. Warps spend that
 * time on their loads from there, or with none, on their stores. */
static void add_saturation(const struct wg_listing *listing, const struct wg_timing *timing,
                           struct wg_step_stalls *stalls)
{
    const double *cycles = timing->resource_cycles;
    double all = 0, stores = 0;
    for (enum wg_stall_cause cause = 0; cause < WG_STALL_CAUSES; cause++)
        all += total_of(stalls, listing->count, cause);
    double l2 = fmax(cycles[WG_RESOURCE_L2], cycles[WG_RESOURCE_ATOMIC]);
    double excess = all * (fmax(l2, cycles[WG_RESOURCE_DRAM]) / fmax(1, timing->sm_cycles) - 1);
    enum wg_stall_cause cause = l2 > cycles[WG_RESOURCE_DRAM] ? WG_STALL_L2 : WG_STALL_DRAM;
    double loads = total_of(stalls, listing->count, WG_STALL_L2) +
                   total_of(stalls, listing->count, WG_STALL_DRAM);
    for (size_t i = 0; i < listing->count; i++)
        stores += listing->steps[i].site != WG_NO_SITE ? listing->steps[i].count : 0;
    for (size_t i = 0; excess > 0 && i < listing->count; i++) {
        double *own = stalls[i].cycles;
        if (loads > 0)
            own[cause] += excess * (own[WG_STALL_L2] + own[WG_STALL_DRAM]) / loads;
        else if (listing->steps[i].site != WG_NO_SITE)
            own[WG_STALL_QUEUE] += excess * listing->steps[i].count / fmax(1, stores);
    }
}

static void insert(struct wg_stall stall, struct wg_prediction *prediction)
{
    size_t at = prediction->stall_count;
    prediction->stall_count += at < WG_MOST_STALLS;
    for (; at > 0 && prediction->stalls[at - 1].share < stall.share; at--)
        if (at < WG_MOST_STALLS)
            prediction->stalls[at] = prediction->stalls[at - 1];
    if (at < WG_MOST_STALLS)
        prediction->stalls[at] = stall;
}

void wg_rank_stalls(const struct wg_listing *listing, const struct wg_timing *timing,
                    struct wg_step_stalls *stalls, struct wg_prediction *prediction)
{
    add_saturation(listing, timing, stalls);
    double all = 0;
    for (enum wg_stall_cause cause = 0; cause < WG_STALL_CAUSES; cause++)
        all += total_of(stalls, listing->count, cause);
    for (size_t i = 0; all > 0 && i < listing->count; i++) {
        for (enum wg_stall_cause cause = 0; cause < WG_STALL_CAUSES; cause++) {
            double share = stalls[i].cycles[cause] / all;
            prediction->stall_shares[cause] += share;
            if (share > 0 && i < listing->decoded)
                insert((struct wg_stall){(int64_t)i * WG_INSTRUCTION_BYTES, cause, share},
                       prediction);
        }
    }
}
