/* How a kernel uses its thread and block indices, and how to launch it in another shape. Along an
 * axis, a thread's global index is blockIdx * blockDim + threadIdx, and there are `extent` of them.
 */
#pragma once

#include "replay/cures/candidate.h"

enum { WG_MAX_SPLITS = 2 };

enum wg_index_use {
    WG_INDEX_UNUSED,
    WG_INDEX_GLOBAL,      /* Only the global index and the extent, whatever the block. */
    WG_INDEX_FIXED_BLOCK, /* The same, but with this launch's block size built in. */
    WG_INDEX_APART,       /* Thread and block indices have meanings of their own. */
};

struct wg_indexing {
    struct wg_axis_use {
        enum wg_index_use use;
        uint64_t extent; /* 1 for an unused axis, whose threads only repeat each other. */
        uint64_t limit;  /* What the code checks the global index against, near the extent; or 0. */
    } axes[3];
    bool strides; /* All its stores are in loops that step by the extent along x. */
    uint32_t splits[WG_MAX_SPLITS]; /* The code divides the global x index by these; or 0. */
};

/* Of the target's own code. Without code, the use is taken to be global. */
struct wg_indexing wg_indexing_of(const struct wg_target *target);

/* The extents after the recipe's swap and its factor for the grid. */
void wg_swapped_extents(const struct wg_indexing *indexing, const struct wg_recipe *recipe,
                        uint64_t extents[3]);

/* Applies the recipe's swap and block together. Every thread still sees its old indices. */
struct wg_error *wg_reshape(struct wg_candidate *candidate);

/* Appends a statement, with registers in place of the indices that have one, by index and axis. */
void wg_append_with_indices(struct wg_ptx_code *out, const struct wg_ptx_statement *statement,
                            const uint32_t *registers, const uint32_t *labels,
                            uint32_t indices[WG_PTX_INDICES][3]);
