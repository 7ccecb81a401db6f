/* What the L2 simulation counts for each site of the line sample, and the way from there to the
 * grid.
 */
#pragma once

#include "model/traffic/usage.h"

struct wg_l2_tally {
    double l1_hit_share;
    double word_bytes; /* As for wg_dirty_line_add. */
    double line_accesses, waits, far_waits;
    struct wg_flow flow;
};

/* One for each site, with its first two fields set from the L1 simulation. The caller frees them.
 */
struct wg_l2_tally *wg_l2_tallies_create(const struct wg_trace *trace,
                                         const struct wg_site_usage *sites);

/* Adds them to `sites`, scaled by the exact totals. */
void wg_l2_tallies_scale_up(const struct wg_trace *trace, const struct wg_l2_tally *tallies,
                            struct wg_site_usage *sites);

/* How much memory may be used by the sites that the line sample has no access of. The simulation
 * gives them no DRAM traffic. */
double wg_unsampled_bytes(const struct wg_trace *trace);
