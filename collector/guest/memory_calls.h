/* The parameters of the driver calls that allocate, free, copy and set memory. */
#pragma once

#include "collector/guest/calls.h"

/* How much of the GPU's memory a WG_API_ALLOCATE call is about to take, as far as it says. */
uint64_t wg_api_wanted_bytes(uint32_t id, const void *parameters);

/* What it has mapped, once it has succeeded. The size is 0 if that is nothing that a snapshot may
 * read. */
struct wg_spool_region wg_api_allocated(uint32_t id, const void *parameters);

/* What a WG_API_RELEASE call is about to unmap. The size is 0 if it is no allocation. */
struct wg_spool_region wg_api_released(uint32_t id, const void *parameters);

/* What a WG_API_TRANSFER call moves. An address is 0 for a CUDA array. */
struct wg_transfer wg_api_transfer(uint32_t id, const void *parameters);

/* Whether such a call says that it copies from the host to the GPU. */
bool wg_api_is_upload(uint32_t id);

/* One of the copies of a WG_API_BATCH call that has succeeded. False past the last. */
bool wg_api_batched_copy(const void *parameters, size_t index, struct wg_transfer *copy);

/* False for what a wg_transfer cannot describe: several planes, or a CUDA array. */
bool wg_transfer_from_copy(const CUDA_MEMCPY3D *copy, struct wg_transfer *transfer);

static inline uint64_t wg_transfer_extent(const struct wg_transfer *transfer, uint64_t pitch)
{
    return transfer->height ? (transfer->height - 1) * pitch + transfer->width_bytes : 0;
}
