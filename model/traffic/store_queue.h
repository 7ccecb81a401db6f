/* The queue between L1 and L2, in which stores to one line become one while they wait together. */
#pragma once

#include "model/traffic/coalescing.h"
#include "model/traffic/usage.h"

enum { WG_MOST_QUEUED_STORES = 2 * WG_LANES };

struct wg_store_queue {
    struct wg_queued_store {
        struct wg_line_use use;
        struct wg_flow *flow; /* That pays for it, `weight` times. */
        double weight;
    } stores[WG_MOST_QUEUED_STORES];
    uint32_t count, sectors;
};

/* What waits leaves first, unless the request shares a sector with it and fits beside it. */
void wg_store_queue_add(struct wg_store_queue *queue, const struct wg_coalescing *coalescing,
                        struct wg_flow *flow, double weight);

/* Another warp's store comes in between. It pushes out those of a queue that is over half full, the
 * more surely the fuller that is. `chance` is a random number, and below 1 if it comes at all. */
void wg_store_queue_intrude(struct wg_store_queue *queue, double chance);
void wg_store_queue_flush(struct wg_store_queue *queue);
