/* When each touch of the line sample happens. The recorded order is distorted by the tracing. */
#pragma once

#include "model/usage.h"

struct wg_timed_touch {
    double time;    /* In block lifetimes. */
    uint32_t touch; /* Index in wg_trace.touches. */
};

/* All of the kernel's touches, by time. The caller frees the result. */
struct wg_timed_touch *wg_order_touches(const struct wg_replay *replay);
