/* Occupancy: how many blocks of a launch fit on one SM. */
#pragma once

#include "base/device.h"
#include "base/trace.h"

static inline uint64_t wg_blocks_by_shared_memory(const struct wg_device *device,
                                                  const struct wg_geometry *geometry)
{
    uint64_t unit = device->architecture < 80 ? 256 : 128;
    uint64_t units =
        ((uint64_t)geometry->shared_bytes + device->reserved_shared_bytes_per_block + unit - 1) /
        unit;
    if (units == 0)
        return UINT64_MAX;
    uint64_t most = device->shared_bytes_per_sm / unit / units;
    uint64_t within = geometry->carveout_bytes / unit / units;
    /* The driver raises a carve-out that would hold no block. */
    within = within > 0 ? within : 1;
    return geometry->is_carveout_fixed && within < most ? within : most;
}

/* How many of the kernel's warps an SM has slots and registers for. */
static inline uint32_t wg_warp_slots(const struct wg_device *device,
                                     const struct wg_geometry *geometry)
{
    enum { REGISTER_UNIT = 256 };
    uint64_t warp_limit = device->warps_per_sm;
    /* Each scheduler has its own quarter of the register file. */
    uint64_t register_units =
        ((uint64_t)geometry->registers * WG_LANES + REGISTER_UNIT - 1) / REGISTER_UNIT;
    if (register_units > 0) {
        uint64_t fit = device->registers_per_sm / WG_SCHEDULERS / REGISTER_UNIT / register_units;
        warp_limit = fit * WG_SCHEDULERS < warp_limit ? fit * WG_SCHEDULERS : warp_limit;
    }
    return (uint32_t)warp_limit;
}

/* And how many of its blocks it has slots and shared memory for. */
static inline uint32_t wg_block_slots(const struct wg_device *device,
                                      const struct wg_geometry *geometry)
{
    uint64_t blocks = wg_blocks_by_shared_memory(device, geometry);
    return blocks < device->blocks_per_sm ? (uint32_t)blocks : device->blocks_per_sm;
}

/* How many blocks of this geometry one SM holds at a time; 0 if not even one fits. */
static inline uint32_t wg_resident_blocks(const struct wg_device *device,
                                          const struct wg_geometry *geometry)
{
    uint32_t warps = wg_geometry_warps(geometry);
    if (warps == 0)
        return 0;
    uint32_t by_warps = wg_warp_slots(device, geometry) / warps;
    uint32_t by_blocks = wg_block_slots(device, geometry);
    return by_warps < by_blocks ? by_warps : by_blocks;
}

/* Left to itself, the driver gives a launch all the shared memory that its blocks can use. So a
 * recorded carve-out that holds fewer of them was the program's choice. */
static inline bool wg_carveout_was_chosen(const struct wg_device *device,
                                          struct wg_geometry geometry)
{
    geometry.is_carveout_fixed = false;
    uint64_t by_default = wg_resident_blocks(device, &geometry);
    geometry.is_carveout_fixed = true;
    uint64_t within = wg_resident_blocks(device, &geometry);
    return geometry.carveout_bytes > 0 && within < by_default &&
           within * device->sm_count < wg_geometry_blocks(&geometry);
}
