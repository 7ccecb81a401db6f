/* The program's live allocations. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collector/spool/format.h"

enum { WG_HOST = -1 }; /* In place of a device. */

struct wg_allocation {
    struct wg_spool_region region;
    int device;
};

void wg_allocations_add(uint64_t address, uint64_t size, enum wg_memory_kind kind, int device,
                        const void *context);

/* Removes all that overlap these bytes. */
void wg_allocations_remove(uint64_t address, uint64_t size);
void wg_allocations_drop_context(const void *context);

/* False if none holds the address. */
bool wg_allocations_find(uint64_t address, struct wg_allocation *found);

/* A copy, by address, which the caller frees. NULL if memory ran out. */
struct wg_allocation *wg_allocations_list(size_t *count);
