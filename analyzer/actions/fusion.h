/* Actions that fuse kernels. Private to analyzer/actions/. One with nothing to do saves 0. */
#pragma once

#include "analyzer/actions/edit_plan.h"

/* Of the user's kernel `consumer` and the one launched just before it, on top of the edits made so
 * far. `is_fused` has an entry for each kernel; neither of the two may be set. */
struct wg_action wg_fuse_pair_action(const struct wg_edit_plan *plan, size_t consumer,
                                     const bool *is_fused);

/* Of all chains of a library's elementwise operations. */
struct wg_action wg_fuse_chains_action(const struct wg_report *report, const char *library);
