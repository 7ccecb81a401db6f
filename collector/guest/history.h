/* The latest launches, copies and memsets on each GPU, which decide what is warm in L2.
 * Thread-safe. */
#pragma once

#include "collector/guest/calls.h"

struct wg_work {
    struct wg_spool_work record;
    const struct wg_code *code; /* NULL for a copy or memset. */
    unsigned char arguments[WG_MAX_ARGUMENT_BYTES];
};

struct wg_history {
    struct wg_work ring[WG_MAX_PREDECESSORS + 1];
    uint64_t count;
};

/* Describes a launch. Only the kernel's own number of argument bytes is written, so a caller that
 * stores many may allocate just wg_work_size of it. */
void wg_work_from_call(const struct wg_call *call, struct wg_work *work);
size_t wg_work_size(const struct wg_code *code);

void wg_history_add(int device, const struct wg_work *work);
void wg_history_add_transfer(int device, uint64_t address, uint64_t size);
void wg_history_copy(int device, struct wg_history *history);

/* Latest first. */
void wg_history_spool(const struct wg_history *history);
