/* When the launches of a kernel are one class although their grids differ. The collector takes its
 * snapshots by this rule, and the import sorts the launches by it. */
#pragma once

#include <stdbool.h>

#include "base/hash.h"
#include "collector/spool/format.h"

/* Up to WG_FEW_GRIDS are each a class. The levels of a multigrid are more, but come again and
 * again.
 */
enum { WG_FEW_GRIDS = 8, WG_MANY_GRIDS = 32 };

/* Equal for shapes that differ only in their grids and shared memory. */
static inline uint64_t wg_kernel_key(const struct wg_spool_shape *shape)
{
    return wg_hash(shape->code, shape->block, sizeof shape->block);
}

/* For a kernel with more than a few grids. `share` is this grid's part of the kernel's time. */
static inline bool wg_grid_stands_alone(uint64_t launches, double share, uint64_t grid_count)
{
    return launches > 2 && (grid_count <= WG_MANY_GRIDS || share >= 0.2);
}
