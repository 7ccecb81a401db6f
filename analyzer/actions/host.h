/* Actions on the host's side: copies, waits and launches. Private to analyzer/actions/. */
#pragma once

#include "analyzer/report.h"

/* One with nothing to do saves 0. */
struct wg_action wg_drop_copy_action(const struct wg_report *report, bool is_doubtful);
/* With `is_bound` it also takes buffers that save little more than pinning them costs. */
struct wg_action wg_pin_memory_action(const struct wg_report *report, bool is_bound);
struct wg_action wg_drop_sync_action(const struct wg_report *report);
struct wg_action wg_graph_action(const struct wg_report *report, bool has_dropped_waits);

/* Notes which of the host's costs, as WG_HOST_COSTS calls them, are stand-ins, and that the action
 * has no lines if that is so. */
void wg_note_host_sources(const struct wg_report *report, const char *costs,
                          struct wg_action *action);

/* Such as "Drop the copies of 'a' and 'b'". The caller frees it. */
char *wg_title_with_arrays(const char *title, const struct wg_action *action);
