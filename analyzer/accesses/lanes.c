#include "analyzer/accesses/lanes.h"

#include <string.h>

struct wg_lane_addresses wg_lanes_of(const struct wg_trace *trace, const struct wg_request *request)
{
    struct wg_lane_addresses lanes = {.mask = request->mask};
    for (unsigned lane = 0; lane < WG_LANES; lane++)
        lanes.lane[lane] = wg_request_address(trace, request, lane);
    return lanes;
}

uint32_t wg_lanes_sort(const struct wg_lane_addresses *lanes, uint64_t sorted[WG_LANES])
{
    uint32_t count = 0;
    WG_EACH_LANE (lane, lanes->mask) {
        uint64_t address = lanes->lane[lane];
        uint32_t at = count;
        while (at > 0 && sorted[at - 1] > address)
            at--;
        if (at > 0 && sorted[at - 1] == address)
            continue;
        if (at < count)
            memmove(&sorted[at + 1], &sorted[at], (count - at) * sizeof *sorted);
        sorted[at] = address;
        count++;
    }
    return count;
}
