/* The 64-byte fetches of one chunk that are asked of DRAM together, and so share its opening. */
#pragma once

#include "model/traffic/usage.h"

struct wg_burst {
    double rounds;        /* When it began, in trips to memory. */
    double share;         /* The chance that it goes to DRAM at all. */
    double fetched_bytes; /* By the whole launch, when it began. */
    uint64_t warp;
    uint32_t fetches;     /* A mask; 0 when the burst is closed. */
    struct wg_flow *flow; /* That pays for it. */
};

/* Adds `next` to the burst, or else closes that and starts anew. `grain_bytes` is how coarsely the
 * sample counts fetched bytes. A page stays open only while requests for it queue, and
 * `page_closings` is how often it closes during one trip. */
void wg_burst_join(struct wg_burst *burst, struct wg_burst next, double grain_bytes,
                   double page_closings);
void wg_burst_close(struct wg_burst *burst);
