/* The device memory of one traced launch: set up before it, read out and released after it. The
 * caller has closed the gate. */
#pragma once

#include "collector/guest/history.h"
#include "collector/guest/registry.h"
#include "collector/spool/config.h"
#include "collector/trace/api.h"
#include "collector/trace/block_choice.h"
#include "collector/trace/buffers.h"

#define WG_NO_ROOM_CLAUSE "too little GPU memory was free; a trace needs up to 80 MB"

struct wg_capture {
    const struct wg_planned_launch *target;
    struct wg_binding binding;
    uint64_t blocks_to_run; /* About so many, from the middle of the grid; 0 for all. */
    struct wg_block_choice choice;
    struct wg_trace_buffers buffers;
    struct wg_history history; /* Ends with the traced launch, or is empty. */
    void *memory;
};

/* The first three members are set. Patches the module unless it is, and sets up the buffers. */
SanitizerResult wg_capture_prepare(struct wg_capture *capture, CUcontext context,
                                   const struct wg_spool_shape *shape, int32_t occurrence);

/* Hands the buffers to the device, just before the launch; or with none, takes them back. */
SanitizerResult wg_captures_arm(struct wg_capture *const *captures, size_t count,
                                CUcontext context);

/* False for a graph's node of which no access was seen. It may have been disabled or changed, so an
 * empty trace would prove nothing. */
bool wg_capture_was_reached(const struct wg_capture *capture, CUcontext context);

/* Writes the trace to the spool, which the caller flushes. */
SanitizerResult wg_capture_spool(struct wg_capture *capture, CUcontext context);

/* Also undoes the patch, unless that is for good. */
void wg_capture_destroy(struct wg_capture *capture, CUcontext context);
