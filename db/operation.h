/* What a program asks of the GPU besides kernels, and where it asks for it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A call on the host. Any text may be NULL, and the line 0, if it is not known. */
struct wg_call_site {
    const char *api; /* Such as "cudaMemcpy", or without a file "cudaMemcpy in main". */
    const char *file;
    uint32_t line;
    const char *nvtx_range; /* The innermost one around the call. */
};

enum wg_operation_kind {
    WG_COPY_TO_DEVICE,
    WG_COPY_TO_HOST,
    WG_COPY_ON_DEVICE, /* Between two GPUs too. */
    WG_MEMSET,
    WG_WAIT,  /* The host waits for a device, stream or event. Not the wait within a copy. */
    WG_PAUSE, /* The profiler holds the program up. */
    WG_OPERATION_KINDS,
};

static inline const char *wg_operation_name(enum wg_operation_kind kind)
{
    static const char *const names[WG_OPERATION_KINDS] = {
        "copy to device", "copy to host", "copy on device", "memset", "wait", "pause"};
    return names[kind];
}

/* Most large uploads happen once, so hashing them begins with the second. */
enum { WG_LARGEST_FIRST_HASHED_BYTES = 16 << 20 };

struct wg_operation {
    enum wg_operation_kind kind;
    uint32_t stream;
    /* On the launches' clock: the GPU's work for a copy or memset, and otherwise the host's. */
    int64_t start_ns;
    uint64_t duration_ns;
    uint64_t bytes;
    uint64_t device_address, host_address; /* 0 if not known. On a device, the destination. */
    bool is_pageable;                      /* The host's side of a copy is not pinned. */
    /* The copy was seen to carry the same bytes as the last one between these two addresses. */
    bool is_unchanged;
};
