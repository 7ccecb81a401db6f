/* Holds a probe to the number of blocks per SM that it asks for. */
#pragma once

#include "base/device.h"
#include "base/error.h"
#include "microbench/launch.h"

struct wg_fitting {
    const void *kernel;
    int carveout_percent;
    uint32_t carveout_bytes; /* The same; 0 if it is left to the driver. */
    uint32_t shared_bytes;   /* Unused by the kernel: it only keeps other blocks out. */
    uint32_t resident_blocks;
};

/* `census` is scratch space on the GPU. */
struct wg_error *wg_fitting_find(const struct wg_device *device, const struct wg_probe *probe,
                                 struct wg_census *census, struct wg_fitting *fitting);

/* Sets the kernel's attributes, which other probes of the same kernel change. */
struct wg_error *wg_fitting_apply(const struct wg_fitting *fitting);
