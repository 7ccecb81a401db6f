/* The control flow of a kernel as a tree, inferred from how often each instruction ran. The trace
 * has no history of branches. */
#pragma once

#include "model/simulation/operation.h"

enum wg_region_kind {
    WG_REGION_STRAIGHT, /* Operations that run equally often. */
    WG_REGION_LOOP,
    WG_REGION_CALL,
};

/* The regions of a tree lie in one array, each followed by its descendants. */
struct wg_code_region {
    enum wg_region_kind kind;
    uint32_t begin, end; /* The operations of straight code. */
    uint32_t descendants;
    double runs;    /* Over the grid; for a loop, its trips. */
    double entries; /* Of a loop, over the grid. */
    uint32_t site;  /* One that runs just as often, and so shows which warps run it; or none. */
    bool has_barrier;
};

struct wg_code_tree {
    struct wg_code_region *regions; /* The first is the kernel. */
    size_t count;
};

/* `warps` is the size of the grid. The caller frees `regions`. */
struct wg_code_tree wg_code_tree_create(const struct wg_listing *listing,
                                        const struct wg_operation *operations,
                                        size_t operation_count, double warps);

#define WG_EACH_CHILD(child, parent)                                                               \
    for (const struct wg_code_region *(child) = (parent) + 1;                                      \
         (child) <= (parent) + (parent)->descendants; (child) += 1 + (child)->descendants)
