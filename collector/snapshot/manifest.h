/* The manifest of a snapshot: the launches to replay, their modules, and the memory that they can
 * reach. It lives in a file without a name, so it is gone with the last process that holds it. The
 * memory's contents are in a second such file, or in a buffer on the GPU. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/spool/format.h"

enum { WG_SNAPSHOT_CHUNK_BYTES = 256 << 10 };

/* Bytes of the manifest, aligned to 8 and followed by a NUL. */
struct wg_manifest_part {
    uint64_t offset, size;
};

struct wg_snapshot_module {
    uint64_t key; /* Differs for two loads of one cubin, as each has variables of its own. */
    struct wg_manifest_part cubin;
    struct wg_manifest_part image; /* The fatbin or PTX that it came from. Only for trials. */
};

/* An allocation, or a module's variable. The replay gives a variable another address. */
struct wg_snapshot_region {
    uint64_t address, size;
    uint64_t first_chunk;
    uint32_t kind;   /* An enum wg_memory_kind. */
    uint32_t module; /* Of a variable. */
    struct wg_manifest_part name;
};

/* WG_SNAPSHOT_CHUNK_BYTES of a region, or what is left of it. */
struct wg_snapshot_chunk {
    uint64_t offset;        /* In the contents. Equal chunks may share theirs. */
    uint64_t before, after; /* Digests, around the program's own launch. */
};

/* A copy or memset of `height` rows. */
struct wg_transfer {
    uint64_t destination, destination_pitch, source, source_pitch, width_bytes, height;
    uint32_t value, element_bytes; /* Of a memset; a copy has no elements. */
};

/* A launch, or in a graph also a copy or memset. */
struct wg_snapshot_step {
    struct wg_transfer transfer;
    struct wg_spool_shape shape; /* Its key is 0 for a transfer. */
    struct wg_manifest_part name, arguments;
    uint32_t module, traits;
    uint32_t cluster[3]; /* 0 unless the launch gave them. */
    uint32_t dynamic_shared_bytes, has_shared_memory, is_cooperative;
    int32_t carveout_percent;
    uint32_t is_wanted;     /* Other steps only run. */
    uint32_t target;        /* For trials, the class that it stands for. */
    uint64_t duration_ns;   /* In the program. */
    uint64_t blocks_to_run; /* When instrumented; 0 for all of them. */

    uint32_t ticket; /* Names the step's results. Set by the broker. */
    /* Set by counting, for the trace. */
    uint32_t lacks_bank_conflicts;
    uint64_t line_accesses;
};

struct wg_snapshot_head {
    struct wg_manifest_part steps, modules, regions, chunks; /* Arrays of the structs above. */
    uint64_t arena_bytes; /* Of the buffer on the GPU; 0 if the contents are on the host. */
    uint64_t stack_bytes, heap_bytes;
    uint32_t has_room_for_both; /* The GPU can hold a copy for counting and one for tracing. */
    uint32_t may_keep_memory; /* For the next snapshot: so much is free that nobody will miss it. */
};

/* A manifest as its readers see it. They share their changes to the steps. */
struct wg_manifest {
    unsigned char *bytes;
    size_t size;
    const struct wg_snapshot_head *head;
    struct wg_snapshot_step *steps;
    const struct wg_snapshot_module *modules;
    const struct wg_snapshot_region *regions;
    const struct wg_snapshot_chunk *chunks;
    size_t step_count, module_count, region_count, chunk_count;
};

/* Maps the file and checks every part and index. False if it makes no sense. */
bool wg_manifest_open(int file, struct wg_manifest *manifest);
void wg_manifest_close(struct wg_manifest *manifest);

static inline const void *wg_manifest_at(const struct wg_manifest *manifest,
                                         struct wg_manifest_part part)
{
    return manifest->bytes + part.offset;
}

static inline uint64_t wg_chunks_in(uint64_t size)
{
    return size / WG_SNAPSHOT_CHUNK_BYTES + (size % WG_SNAPSHOT_CHUNK_BYTES > 0);
}

static inline uint64_t wg_shape_blocks(const struct wg_spool_shape *shape)
{
    return (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
}
