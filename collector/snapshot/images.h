/* The fatbins and PTX that the program hands to the driver. Trials take a kernel's PTX from there
 * when its cubin holds none. Thread-safe. */
#pragma once

#include "collector/guest/calls.h"

/* Call on leaving a WG_API_MODULE_LOAD or WG_API_IMAGE_LOAD call that has succeeded. */
void wg_images_saw_load(uint32_t id, const void *parameters);

/* Empty if it was not seen, or was a cubin. It lasts until the next load. */
struct wg_bytes wg_images_find(const struct wg_binding *binding);
