#include "model/simulation/fetch.h"

#include "base/memory.h"

/* A cache that several SMs share lies behind the SM's own. Past that one, lines take twice as long.
 */
enum { OWN_LINES = (32 << 10) / WG_LINE_BYTES, SHARED_LINES = (128 << 10) / WG_LINE_BYTES };

struct wg_fetcher wg_fetcher_create(const struct wg_operation *operations, size_t count)
{
    size_t lines = 0;
    for (size_t i = 1; i < count; i++)
        lines += operations[i].step / WG_LINE_INSTRUCTIONS !=
                 operations[i - 1].step / WG_LINE_INSTRUCTIONS;
    if (lines <= OWN_LINES)
        return (struct wg_fetcher){0};
    return (struct wg_fetcher){
        .lines = wg_allocate(operations[count - 1].step / WG_LINE_INSTRUCTIONS + 1,
                             sizeof(struct wg_code_line)),
        .fetches = OWN_LINES,
        .passes = lines > SHARED_LINES ? 2 : 1,
    };
}

void wg_fetch(struct wg_fetcher *fetcher, struct wg_event_log *log, struct wg_running_warp *warp)
{
    struct wg_code_line *line = &fetcher->lines[warp->operation->step / WG_LINE_INSTRUCTIONS];
    if (fetcher->fetches - line->number >= OWN_LINES) {
        uint32_t start = wg_event_add(log, wg_moment_later(warp->ready.at, fetcher->free),
                                      warp->stretch->weight);
        fetcher->free = wg_moment_after(log, start, WG_DELAY_FETCH, fetcher->passes);
        *line = (struct wg_code_line){fetcher->free, ++fetcher->fetches};
    }
    if (line->arrival.time > warp->ready.at.time)
        warp->ready = (struct wg_arrival){line->arrival, warp->operation->step, WG_STALL_ISSUE};
}
