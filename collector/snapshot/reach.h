/* The memory that some launches can reach: their modules' variables, and the allocations that their
 * arguments point to, directly or through pointers in memory. The context is current and idle. */
#pragma once

#include "collector/guest/allocations.h"
#include "collector/guest/graph_nodes.h"

struct wg_reached {
    struct wg_spool_region region;
    const char *name; /* Of a variable; it lasts as long as its module is loaded. */
    uint32_t module;
};

struct wg_reach {
    struct wg_reached *regions;
    size_t region_count;
    struct wg_module **modules;
    size_t module_count;
    uint64_t bytes;

    /* Private. */
    struct wg_allocation *live; /* By address. */
    unsigned char *states;
    size_t live_count, scans;
    struct wg_lead *leads;
    size_t lead_count;
    const char *obstacle;
};

/* Whatever the result of the calls between these two, the caller clears *reach. */
void wg_reach_begin(struct wg_reach *reach);
void wg_reach_clear(struct wg_reach *reach);

/* Returns the index of a kernel's module. */
uint32_t wg_reach_add(struct wg_reach *reach, const struct wg_node *node);

/* Follows the pointers in memory, or takes every allocation. Returns NULL, or a clause that says
 * why no snapshot can be taken. */
const char *wg_reach_finish(struct wg_reach *reach, bool takes_everything);
