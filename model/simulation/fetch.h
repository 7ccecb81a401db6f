/* An SM's instruction cache. Code that fits in it is always there; of longer code it keeps the
 * lines that were fetched last. */
#pragma once

#include "model/simulation/warp.h"

enum { WG_LINE_INSTRUCTIONS = WG_LINE_BYTES / WG_INSTRUCTION_BYTES };

struct wg_fetcher {
    struct wg_code_line {
        struct wg_moment arrival;
        uint32_t number; /* Of its latest fetch. */
    } * lines;           /* NULL if the code fits. The caller frees them. */
    uint32_t fetches;
    float passes; /* For each line. */
    struct wg_moment free;
};

struct wg_fetcher wg_fetcher_create(const struct wg_operation *operations, size_t count);

/* Delays the warp until the line of its operation is there. */
void wg_fetch(struct wg_fetcher *fetcher, struct wg_event_log *log, struct wg_running_warp *warp);
