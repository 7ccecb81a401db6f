/* What the collector does around a launch, of a kernel or of a graph, so that it can be replayed.
 * Each function acts on the calling thread's current call. */
#pragma once

#include "collector/cupti/api.h"
#include "collector/guest/graph_nodes.h"
#include "collector/spool/config.h"

void wg_replaying_start(const struct wg_collector_config *config);
bool wg_replaying_is_on(void);

/* What becomes of a launch. */
struct wg_replaying {
    uint32_t flags;  /* To be added to the launch's. */
    bool has_failed; /* No replay of its kind could be had so far. */
};

/* `ordinal` is the launch's within its shape. One that is not `is_taken` only enters the history.
 */
struct wg_replaying wg_replaying_enter_launch(const CUpti_CallbackData *api, struct wg_node *node,
                                              uint32_t ordinal, bool is_taken);
void wg_replaying_enter_graph(const CUpti_CallbackData *api, CUgraphExec exec);

/* Returns whether a launch of which a snapshot was taken has ended. */
bool wg_replaying_leave(const CUpti_CallbackData *api);
