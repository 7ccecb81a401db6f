/* Which memory the work before a traced launch touched, and so may have left in L2. */
#pragma once

#include "db/profile.h"
#include "model/predict.h"

/* The ranges of addresses that earlier launches and copies used, the latest first. The caller frees
 * the result. */
struct wg_recent_span *wg_l2_history_extents(const struct wg_profile *profile,
                                             const struct wg_class *class,
                                             const struct wg_recording *recording, size_t *count);
