/* Digests of GPU memory, by which a replay's result is compared with the program's own. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/mix.h"

#define WG_DIGEST_KERNEL "wg_digest_chunks"

enum { WG_DIGEST_THREADS = 512 };

/* At most WG_SNAPSHOT_CHUNK_BYTES. */
struct wg_digest {
    uint64_t address, size, value;
};

/* A digest is the sum of this over the 8-byte words, the last one filled up with zeros. So it does
 * not depend on where the bytes lie. */
WG_HOST_DEVICE static inline uint64_t wg_digest_word(uint64_t word, uint64_t index)
{
    word += (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

#ifndef __CUDACC__
#include "collector/guest/driver.h"

/* The kernel and its table, in one context. All zero before its first use. */
struct wg_digester {
    CUmodule module;
    CUfunction kernel;
    struct wg_digest *table; /* Pinned, so that it takes none of the GPU's memory. */
};

/* Sets each value. The context is current and idle, and every address is mapped in it. */
CUresult wg_digester_run(struct wg_digester *digester, struct wg_digest *digests, size_t count);
void wg_digester_unload(struct wg_digester *digester);

/* Cuts `size` bytes at `address` into chunks, and returns the end of what it wrote. */
struct wg_digest *wg_digests_cover(struct wg_digest *digests, uint64_t address, uint64_t size);
#endif
