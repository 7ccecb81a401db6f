/* What goes with a replayed launch's trace, and only the program's own process knows: the
 * allocations, the arguments, and the work that came before. Thread-safe. */
#pragma once

#include "collector/snapshot/snapshot.h"

/* The node is the latest in the history. */
void wg_context_spool(const struct wg_node *node, uint32_t correlation, uint32_t ticket,
                      const struct wg_snapshot *snapshot);

/* Gives an earlier snapshot the history as it is now, just before a later launch. */
void wg_context_replace_history(int device, uint32_t ticket);
