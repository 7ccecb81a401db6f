/* Time that the collector takes to look at a call. It is rationed, and where it is long the profile
 * leaves it out as a pause. Thread-safe. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct wg_ration {
    double initial_s;
    double share; /* Of the time since its first use, which it gains besides. */
    atomic_ullong first_ns, spent_ns;
};

uint64_t wg_overhead_now_ns(void); /* On CUPTI's clock. */

/* False if the ration is used up. Otherwise wg_overhead_end must follow. */
bool wg_overhead_begin(struct wg_ration *ration, uint64_t *start_ns);
void wg_overhead_end(struct wg_ration *ration, uint64_t start_ns);
