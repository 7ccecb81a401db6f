/* Taking a snapshot around the calling thread's launch, and having it replayed. */
#pragma once

#include "collector/cupti/api.h"
#include "collector/cupti/pause.h"
#include "collector/guest/graph_nodes.h"
#include "collector/snapshot/choice.h"

/* Why a node may be replayed: it is a target of trials, or a candidate for a trace. */
struct wg_wish {
    const struct wg_planned_launch *target;
    struct wg_seen_launch candidate;
};

bool wg_wish_stands(const struct wg_wish *wish, const struct wg_call *call);

/* Closes the gate and takes the snapshot. `obstacle` is the graph's. The nodes must last until
 * wg_capturing_finish, which adds them to the history. False, with a note, if none was taken. */
bool wg_capturing_begin(const CUpti_CallbackData *api, struct wg_node *const *nodes,
                        const struct wg_wish *wishes, size_t count, const char *obstacle);

/* Call on leaving every launch. Returns whether it had a snapshot, and has ended. */
bool wg_capturing_finish(const CUpti_CallbackData *api);
