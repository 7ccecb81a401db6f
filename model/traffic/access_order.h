/* When each line access of the line sample happens. The recorded order is distorted by the tracing.
 */
#pragma once

#include "model/traffic/usage.h"

struct wg_timed_access {
    double time;          /* In block lifetimes. */
    uint32_t line_access; /* Index in wg_trace.line_accesses. */
};

/* All of the kernel's line accesses, by time. The caller frees the result. */
struct wg_timed_access *wg_order_line_accesses(const struct wg_cache_sim *sim);
