/* What one process has written about its copies, memsets, waits and call sites. It points into the
 * spool file, which must outlive it. */
#pragma once

#include "base/map.h"
#include "collector/spool/host_format.h"
#include "collector/spool/reader.h"

struct wg_host_records {
    const struct wg_spool_transfer **transfers; /* Those that have ended. */
    size_t transfer_count;
    const struct wg_spool_wait **waits;
    size_t wait_count;
    uint32_t *breaks, *loads; /* Correlation ids. */
    size_t break_count, load_count;
    struct wg_map *calls;   /* wg_spool_host_call by correlation id. */
    struct wg_map *labels;  /* Texts by id. */
    struct wg_map *objects; /* wg_spool_object by id. */
    struct wg_map *stacks;  /* By id, a wg_span of wg_spool_return. */
    uint64_t narrowing;
};

/* Ignores records of other kinds. */
void wg_host_records_add(struct wg_host_records *host, const struct wg_record *record);
void wg_host_records_clear(struct wg_host_records *host);
