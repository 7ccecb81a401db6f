#include "model/traffic/burst.h"

#include <math.h>

enum {
    FIRST_LINE = 0x3,
    SECOND_LINE = 0xc,
    QUEUED_BYTES = 1 << 20,
};

void wg_burst_close(struct wg_burst *burst)
{
    uint32_t fetches = burst->fetches;
    if (!fetches)
        return;
    burst->flow->dram_read_lone_fetches += burst->share * (__builtin_popcount(fetches) == 1);
    burst->flow->dram_read_late_lines +=
        burst->share * (fetches == FIRST_LINE || fetches == SECOND_LINE);
    burst->fetches = 0;
}

void wg_burst_join(struct wg_burst *burst, struct wg_burst next, double grain_bytes,
                   double page_closings)
{
    /* DRAM joins only what is in its queues at once. A warp's own round counts as such. */
    double delay = next.rounds - burst->rounds;
    bool is_same_round = next.warp == burst->warp && delay < 1;
    if (next.fetched_bytes - burst->fetched_bytes > QUEUED_BYTES + grain_bytes && !is_same_round)
        wg_burst_close(burst);
    if (!burst->fetches) {
        *burst = next;
        return;
    }
    bool is_other_line = (burst->fetches > FIRST_LINE) != (next.fetches > FIRST_LINE);
    if (is_other_line && next.warp / WG_LANES != burst->warp / WG_LANES)
        next.flow->dram_read_late_lines += next.share * fmin(2, page_closings * delay);
    burst->fetches |= next.fetches;
}
