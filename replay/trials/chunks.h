/* The memory that trials run on, cut into chunks. A 64-bit hash of each chunk tells what a launch
 * changed, so that comparing needs no second copy, and only the changed chunks are restored. */
#pragma once

#include "replay/cures/target.h"
#include "replay/trials/bench.h"

enum wg_filling {
    WG_FILLING_SAVED,  /* What the program had there. */
    WG_FILLING_POISON, /* A pattern, where the kernel only writes. */
    WG_FILLING_ZERO,   /* Zeros, where it was seen to write before it reads. */
};

struct wg_saved_range {
    struct wg_address_range range;
    CUdeviceptr saved;
    enum wg_filling filling;
};

/* Some of the chunks, listed on the GPU for a helper kernel. */
struct wg_chunk_list {
    struct wg_buffer table;
    size_t count;
};

struct wg_memory {
    struct wg_bench *bench;
    struct wg_saved_range *regions;
    size_t region_count;
    struct wg_chunk *chunks;
    uint32_t *region_of; /* By chunk. */
    size_t count;
    uint64_t *before, *now; /* Hashes, by chunk. */
    struct wg_chunk_list all, scratch;
    struct wg_buffer results;
};

void wg_memory_add(struct wg_memory *memory, struct wg_address_range range, CUdeviceptr saved);

/* Gives part of a region another filling. It takes effect with the next wg_memory_settle. */
void wg_memory_fill(struct wg_memory *memory, struct wg_address_range range,
                    enum wg_filling filling);

/* Cuts the regions into chunks, writes the fillings, and takes the result as the state before the
 * launch. The other memory must be in that state already. */
struct wg_error *wg_memory_settle(struct wg_memory *memory);

struct wg_error *wg_memory_hash(struct wg_memory *memory); /* Into `now`. */

/* Restores the chunks that had changed when they were last hashed. */
struct wg_error *wg_memory_reset(struct wg_memory *memory);

/* Hashes first, for when it is not known what has run. */
struct wg_error *wg_memory_recover(struct wg_memory *memory);

struct wg_error *wg_chunk_list_set(struct wg_chunk_list *list, const struct wg_chunk *chunks,
                                   size_t count);
struct wg_error *wg_memory_restore(struct wg_memory *memory, const struct wg_chunk_list *list);

/* Compares each listed chunk with its source. */
struct wg_error *wg_memory_compare(struct wg_memory *memory, const struct wg_chunk_list *list,
                                   struct wg_difference *differences);

void wg_memory_empty(struct wg_memory *memory); /* Of its regions. It keeps its buffers. */
void wg_memory_clear(struct wg_memory *memory);
