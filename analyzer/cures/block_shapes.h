/* Ranks block shapes from one recorded launch. */
#pragma once

#include "analyzer/cures/draft.h"
#include "analyzer/study.h"

/* Fills study->ranking, unless the threads cannot be re-tiled or nothing can be priced. */
void wg_rank_block_shapes(struct wg_study *study);

/* The best shape that is wider than the launched one and, if there is such a one, has as many
 * threads; or 256, for a tiny block. NULL if none is wider. */
const struct wg_block_shape *wg_widened_shape(const struct wg_study *study);

/* Launches a draft of the studied kernel in another shape. Returns whether it could. */
bool wg_adopt_shape(const struct wg_study *study, const struct wg_block_shape *shape,
                    struct wg_draft *draft);

/* Such as "Launch blocks of 64×4×1 instead of 2×16×8." The caller frees it. */
char *wg_shape_advice(const struct wg_study *study, const struct wg_block_shape *shape);
