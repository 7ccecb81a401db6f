/* Long code that so few warps run that the simulated ones would miss it, such as a loop of one
 * thread. The counts show that some warp runs it, whatever the sample holds. */
#pragma once

#include "model/simulation/regions.h"

/* By region: whether that warp enters it for certain. NULL if there is no such code, or if it is
 * short beside an average warp. The caller frees the result. */
bool *wg_rare_regions_find(const struct wg_code_tree *tree, double simulated_warps);
