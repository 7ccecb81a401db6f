/* A buffer on the GPU that two processes can map: it carries a snapshot's contents to the replay.
 * The calls act on the current context. */
#pragma once

#include "collector/guest/driver.h"

/* All zero when there is none. */
struct wg_arena {
    CUmemGenericAllocationHandle memory;
    CUdeviceptr address;
    size_t size;
    bool is_mapped;
};

/* Whatever their result, the caller destroys the arena. */
CUresult wg_arena_create(struct wg_arena *arena, int device, size_t size);
CUresult wg_arena_import(struct wg_arena *arena, int device, int file, size_t size);

/* A descriptor for wg_arena_import, or -1. */
int wg_arena_export(const struct wg_arena *arena);
void wg_arena_destroy(struct wg_arena *arena);

/* The driver wipes freed memory in the background, which slows kernels. This waits that out. */
void wg_await_wiping(uint64_t bytes);

/* Maps memory at a reserved address, for the GPU to read and write. */
CUresult wg_map_writable(CUdeviceptr address, size_t size, CUmemGenericAllocationHandle memory,
                         int device);
