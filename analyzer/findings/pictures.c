#include "analyzer/findings/pictures.h"

#include <sys/param.h>

#include "model/shape.h"

/* Among the first requests of a site, one that is full and wasteful; SIZE_MAX if there is none. */
static size_t find_example(const struct wg_trace *trace, size_t site)
{
    enum { MAX_EXAMINED = 64 };
    size_t example = SIZE_MAX;
    int best = -1;
    for (size_t i = 0, examined = 0; i < trace->request_count && examined < MAX_EXAMINED; i++) {
        if (trace->requests[i].site != site)
            continue;
        struct wg_shape shape;
        wg_shape_from_request(trace, &trace->requests[i], &shape);
        int merit = __builtin_popcount(trace->requests[i].mask) +
                    WG_LANES * (shape.sectors > shape.ideal_sectors);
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

void wg_finding_draw(const struct wg_study *study, size_t site, const struct wg_draft *cured,
                     struct wg_finding *finding)
{
    size_t example = find_example(study->trace, site);
    finding->lanes_now = draw(study->trace, example);
    if (cured)
        finding->lanes_cured =
            draw(&cured->trace, cured->is_retiled ? find_example(&cured->trace, site) : example);
}
