#pragma once

#include "analyzer/kernel_analysis.h"

/* For a grid that leaves SMs empty: the fastest way to cut each block into several. Unlike a
 * ranking of shapes, it keeps the recorded requests. The time is NAN if blocks cannot be cut. */
struct wg_block_shape wg_best_smaller_block(const struct wg_kernel_analysis *analysis);
