/* The samples as the device patch writes them, before they are sorted and trimmed to a wg_trace. */
#pragma once

#include "base/mix.h"
#include "base/trace.h"

enum {
    WG_RUNS = 4,
    WG_REQUEST_BUDGET = 32768,
    WG_LINE_SAMPLE_BUDGET = 24576,
    WG_LATE_EXAMPLES = 32,  /* Per site, of requests past a warp's cap. */
    WG_NEIGHBOUR_CAP = 128, /* Requests kept of each warp of a neighbouring block. */
    WG_MAX_SITE_SLOTS = 16384,
    WG_MAX_SAMPLED_BLOCKS = 512,
};

struct wg_raw_site {
    int64_t offset;
    uint64_t requests, lanes, sectors, ideal_sectors, lines, lowest_address, highest_address;
    uint32_t slot; /* In the device's table; raw requests and touches refer to it. */
    uint8_t space, access;
    uint16_t width_bytes;
};

struct wg_sampled_block {
    uint64_t block;
    uint32_t run; /* Or WG_NEIGHBOUR_RUN. */
    uint16_t request_cap;
    uint8_t wave;         /* 0 or 1, within its run. */
    uint8_t is_neighbour; /* So it stays even if its run is dropped. */
};

struct wg_raw_request {
    uint64_t base;
    int64_t stride;
    uint32_t list, mask, order;
    uint16_t slot;
    uint16_t warp; /* Index of its sampled block, times warps per block, plus its warp. */
};

/* The line sample at `level` holds the chunks for which this is at least `level`. */
WG_HOST_DEVICE static inline uint32_t wg_chunk_level(uint64_t address)
{
    uint64_t chunk = address / WG_CHUNK_BYTES;
    uint32_t hash = wg_mix32(wg_mix32((uint32_t)chunk) ^ (uint32_t)(chunk >> 32)) | 1;
#ifdef __CUDA_ARCH__
    return __clz(hash);
#else
    return __builtin_clz(hash);
#endif
}
