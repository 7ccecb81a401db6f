#include "model/traffic/l2_history.h"

#include <math.h>

#include "base/memory.h"

static double bytes_not_touched_again(const struct wg_recent_span *extents, size_t index)
{
    const struct wg_recent_span *extent = &extents[index];
    double size = (double)(extent->end - extent->begin), bytes = extent->touched_bytes;
    for (size_t i = 0; i < index && size > 0; i++) {
        double overlap = fmin(extent->end, extents[i].end) - fmax(extent->begin, extents[i].begin);
        if (overlap > 0)
            bytes -= overlap *
                     fmin(extent->touched_bytes / size,
                          extents[i].touched_bytes / (double)(extents[i].end - extents[i].begin));
    }
    return fmax(bytes, 0);
}

struct wg_l2_history wg_l2_history_create(const struct wg_recent_span *extents, size_t count)
{
    struct wg_l2_history history = {extents, count, wg_allocate(count, sizeof *history.spans)};
    double later_bytes = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        double own_bytes = 0;
        for (; end < count && extents[end].age == extents[begin].age; end++)
            own_bytes += bytes_not_touched_again(extents, end);
        for (size_t i = begin; i < end; i++)
            history.spans[i] = (struct wg_l2_history_span){own_bytes, later_bytes};
        later_bytes += own_bytes;
    }
    return history;
}

size_t wg_l2_history_find(const struct wg_l2_history *history, uint64_t address)
{
    size_t i = 0;
    while (i < history->count &&
           (address < history->extents[i].begin || address >= history->extents[i].end))
        i++;
    return i;
}

double wg_l2_history_distance(const struct wg_l2_history *history, size_t extent, double progress)
{
    return history->spans[extent].later_bytes + history->spans[extent].own_bytes * (1 - progress);
}
