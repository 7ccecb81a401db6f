/* What the longest warp asks of memory once the others have ended. */
#pragma once

#include "model/traffic/usage.h"

/* A copy of `sites` for such a warp: it has L1 to itself, and often only one lane left. The caller
 * frees it. */
struct wg_site_usage *wg_lone_warp_usage(const struct wg_trace *trace,
                                         const struct wg_site_usage *sites);
