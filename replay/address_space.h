/* Fresh memory at the addresses where the program has its own, so that pointers in arguments and in
 * memory work unchanged. */
#pragma once

#include "collector/snapshot/manifest.h"
#include "replay/job.h"

struct wg_address_span {
    uint64_t begin, end;
    bool is_host;
};

/* All zero when empty. */
struct wg_address_space {
    struct wg_address_span *reserved, *mapped;
    size_t reserved_count, mapped_count; /* Each mapping is one piece of the pool. */
};

/* Covers every region but the variables. What is pinned on the host goes to the GPU unless
 * `keeps_host_memory`. Whatever the result, the caller clears *space. */
bool wg_address_space_map(struct wg_address_space *space, const struct wg_manifest *manifest,
                          bool keeps_host_memory, struct wg_job_report *end);
void wg_address_space_clear(struct wg_address_space *space, bool keeps_pages);
