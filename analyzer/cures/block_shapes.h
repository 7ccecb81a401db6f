/* Ranks block shapes from one recorded launch. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

/* Empty if the threads cannot be re-tiled or nothing can be priced. The caller frees `shapes`. */
struct wg_ranking wg_rank_block_shapes(const struct wg_kernel_analysis *analysis);

/* As wg_ranking.scale, or NAN if the threads cannot be re-tiled. */
double wg_retiled_scale(const struct wg_kernel_analysis *analysis);

/* The best shape that is wider than the launched one and, if there is such a one, has as many
 * threads; or 256, for a tiny block. NULL if none is wider. */
const struct wg_block_shape *wg_widened_shape(const struct wg_kernel_analysis *analysis);

/* Launches a variant of the analysed kernel in another shape. Returns whether it could. */
bool wg_adopt_shape(const struct wg_kernel_analysis *analysis, const struct wg_block_shape *shape,
                    struct wg_variant *variant);

/* Such as "Launch blocks of 64×4×1 instead of 2×16×8.", with the new grid. The caller frees it. */
char *wg_shape_advice(const struct wg_geometry *geometry, const uint32_t best[3]);
