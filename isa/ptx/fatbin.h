/* Reads a fatbin: the PTX and the cubins that nvcc made of one source. The bytes may be any. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum wg_fatbin_kind { WG_FATBIN_PTX = 1, WG_FATBIN_CUBIN };

struct wg_fatbin_entry {
    enum wg_fatbin_kind kind;
    uint32_t architecture;
    const char *bytes;
    size_t size, packed_size, unpacked_size;
    uint64_t flags;
};

struct wg_fatbin {
    const char *bytes;
    size_t at, size; /* What follows `size` belongs to the next fatbin, if there is one. */
    bool is_damaged;
};

/* Safe from overflow, for numbers that a file gives. */
static inline bool wg_span_fits(uint64_t offset, uint64_t bytes, uint64_t size)
{
    return offset <= size && bytes <= size - offset;
}

/* False if the bytes do not begin with a fatbin. */
bool wg_fatbin_open(const void *bytes, size_t size, struct wg_fatbin *fatbin);
bool wg_fatbin_next(struct wg_fatbin *fatbin, struct wg_fatbin_entry *entry);

/* On success the caller frees *bytes. */
struct wg_error *wg_fatbin_unpack(const struct wg_fatbin_entry *entry, char **bytes, size_t *size);
