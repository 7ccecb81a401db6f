/* Occupancy: how many blocks of a launch fit on one SM. */
#pragma once

#include "base/device.h"
#include "base/trace.h"

/* How many blocks of this geometry one SM holds at a time; 0 if not even one fits. */
static inline uint32_t wg_resident_blocks(const struct wg_device *device,
                                          const struct wg_geometry *geometry)
{
    enum { SCHEDULERS = 4, REGISTER_UNIT = 256, SHARED_UNIT = 128 };
    uint32_t warps = wg_geometry_warps(geometry);
    if (warps == 0)
        return 0;
    uint64_t warp_limit = device->warps_per_sm;
    /* Each scheduler has its own quarter of the register file. */
    uint64_t register_units =
        ((uint64_t)geometry->registers * WG_LANES + REGISTER_UNIT - 1) / REGISTER_UNIT;
    if (register_units > 0) {
        uint64_t fit = device->registers_per_sm / SCHEDULERS / REGISTER_UNIT / register_units;
        warp_limit = fit * SCHEDULERS < warp_limit ? fit * SCHEDULERS : warp_limit;
    }
    uint64_t blocks = warp_limit / warps;
    uint64_t shared_units = ((uint64_t)geometry->shared_bytes +
                             device->reserved_shared_bytes_per_block + SHARED_UNIT - 1) /
                            SHARED_UNIT;
    if (shared_units > 0 && device->shared_bytes_per_sm / SHARED_UNIT / shared_units < blocks)
        blocks = device->shared_bytes_per_sm / SHARED_UNIT / shared_units;
    return blocks < device->blocks_per_sm ? (uint32_t)blocks : device->blocks_per_sm;
}
