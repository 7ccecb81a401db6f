/* Launches a recorded kernel again in blocks of another shape, without running it. */
#pragma once

#include "analyzer/cures/tiling.h"
#include "analyzer/cures/variant.h"

/* Replaces the variant's geometry and warp sample, and maps its line sample to the new blocks. The
 * tiling must allow `block`. */
void wg_retile(const struct wg_tiling *tiling, const uint32_t block[WG_DIMENSIONS],
               const struct wg_device *device, struct wg_variant *variant);
