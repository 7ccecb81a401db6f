/* Time in which the collector holds the program up. It counts against the budget, and the profile
 * leaves it out of the program's own time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wg_pause {
    uint64_t start_ns; /* On CUPTI's clock. */
    double start_s;
};

struct wg_pause wg_pause_begin(void);
void wg_pause_end(struct wg_pause pause);

/* Says that the GPU has just done other work, so that the next launch may be slow. */
void wg_pause_disturb_next(void);

/* True for the first launch after that. */
bool wg_pause_has_disturbed(void);
