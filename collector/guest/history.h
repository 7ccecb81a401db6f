/* The latest launches, copies and memsets on each GPU, which decide what is warm in L2.
 * Thread-safe. */
#pragma once

#include "collector/guest/graph_nodes.h"

struct wg_work {
    struct wg_spool_work record;
    const struct wg_code *code; /* NULL for a copy or memset. */
    unsigned char arguments[WG_MAX_ARGUMENT_BYTES];
};

struct wg_history {
    struct wg_work ring[WG_MAX_PREDECESSORS + 1];
    uint64_t count;
};

void wg_history_add_launch(const struct wg_call *call);

/* A copy or memset of these bytes. It counts only if they lie in an allocation on a GPU. */
void wg_history_add_transfer(uint64_t address, uint64_t size);
void wg_history_add_copy(const struct wg_transfer *transfer); /* Both of its ends. */
void wg_history_add_node(const struct wg_node *node);

void wg_history_copy(int device, struct wg_history *history);

/* Latest first. */
void wg_history_spool(const struct wg_history *history);
