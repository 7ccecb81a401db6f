/* Pairs the launch classes of two reports. */
#pragma once

#include "analyzer/diff/diff.h"

/* Fills diff->pairs, setting `before`, `after` and `match`, so that every class of either report is
 * in exactly one pair. Fails, adding none, if a rename names no kernel. */
struct wg_error *wg_diff_match(struct wg_diff *diff, const struct wg_diff_options *options);
