#include "collector/host/overhead.h"

#include "collector/cupti/api.h"
#include "collector/guest/spool_writer.h"

enum { SHORTEST_PAUSE_NS = 20000 };

uint64_t wg_overhead_now_ns(void)
{
    uint64_t now_ns = 0;
    wg_cupti.cuptiGetTimestamp(&now_ns);
    return now_ns;
}

bool wg_overhead_begin(struct wg_ration *ration, uint64_t *start_ns)
{
    *start_ns = wg_overhead_now_ns();
    if (!ration->first_ns)
        ration->first_ns = *start_ns;
    double elapsed_ns = (double)(int64_t)(*start_ns - ration->first_ns);
    return (double)ration->spent_ns < 1e9 * ration->initial_s + ration->share * elapsed_ns;
}

void wg_overhead_end(struct wg_ration *ration, uint64_t start_ns)
{
    struct wg_spool_interval interval = {start_ns, wg_overhead_now_ns()};
    uint64_t spent_ns = interval.end_ns > start_ns ? interval.end_ns - start_ns : 0;
    ration->spent_ns += spent_ns;
    if (spent_ns >= SHORTEST_PAUSE_NS)
        wg_spool_write(WG_RECORD_PAUSE, &interval, sizeof interval, NULL, 0);
}
