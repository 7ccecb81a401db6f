/* A copy of a stage's allocations for trials to restore from, where no arena holds one. A program
 * may take most of the GPU as one pool and use little of it, so pages with equal contents share
 * their memory. What the GPU cannot spare goes to the host. */
#pragma once

#include "replay/stage.h"

/* All zero when empty. */
struct wg_input_copy {
    CUdeviceptr base;
    size_t size;
    CUdeviceptr *addresses; /* Of each region's copy. */
    struct wg_address_span *mapped;
    size_t mapped_count;
};

/* Copies the memory as it is now, and takes at most `host_bytes` of the host's. Whatever the
 * result, the caller clears *copy. */
CUresult wg_input_copy_make(struct wg_input_copy *copy, struct wg_stage *stage,
                            uint64_t host_bytes);
void wg_input_copy_clear(struct wg_input_copy *copy);
