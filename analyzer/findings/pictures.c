#include "analyzer/findings/pictures.h"

#include <sys/param.h>

#include "model/traffic/coalescing.h"

static bool is_wasteful(const struct wg_trace *trace, size_t request)
{
    struct wg_coalescing shape;
    wg_coalesce_request(trace, &trace->requests[request], &shape);
    return shape.sectors > shape.ideal_sectors;
}

/* Among the first requests of a site, the one that has most to show: it is wasteful and full, and
 * the cure mends it, which a warp that wraps around the grid may resist. SIZE_MAX if there is none.
 * `cured` has the same requests, or is NULL. */
static size_t find_example(const struct wg_trace *trace, const struct wg_trace *cured, size_t site)
{
    enum { MAX_EXAMINED = 64 };
    size_t example = SIZE_MAX;
    int best = -1;
    for (size_t i = 0, examined = 0; i < trace->request_count && examined < MAX_EXAMINED; i++) {
        if (trace->requests[i].site != site)
            continue;
        int merit = __builtin_popcount(trace->requests[i].mask) + WG_LANES * is_wasteful(trace, i);
        merit = 2 * merit + (cured && !is_wasteful(cured, i));
        example = merit > best ? i : example;
        best = MAX(merit, best);
        examined++;
    }
    return example;
}

static struct wg_lanes draw(const struct wg_trace *trace, size_t example)
{
    if (example == SIZE_MAX)
        return (struct wg_lanes){0};
    const struct wg_request *request = &trace->requests[example];
    struct wg_lanes lanes = {request->mask, trace->sites[request->site].width_bytes, {0}};
    uint64_t lowest = UINT64_MAX;
    WG_EACH_LANE (lane, request->mask)
        lowest = MIN(lowest, wg_request_address(trace, request, lane));
    WG_EACH_LANE (lane, request->mask)
        lanes.address[lane] =
            wg_request_address(trace, request, lane) - lowest / WG_LINE_BYTES * WG_LINE_BYTES;
    return lanes;
}

void wg_finding_draw(const struct wg_kernel_analysis *analysis, size_t site,
                     const struct wg_variant *cured, struct wg_finding *finding)
{
    const struct wg_trace *alike = cured && !cured->is_retiled ? &cured->trace : NULL;
    size_t example = find_example(analysis->trace, alike, site);
    finding->lanes_now = draw(analysis->trace, example);
    if (cured)
        finding->lanes_cured =
            draw(&cured->trace, alike ? example : find_example(&cured->trace, NULL, site));
}
