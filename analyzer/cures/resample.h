/* Makes the line sample follow data that a cure has moved.
 *
 * The recorded sample knows every use of the words in its chunks, but their new neighbours were not
 * sampled. After a cure, though, an element's neighbours are used by the same warps at the same
 * time as itself. So one word in 64 is drawn, and stands for a whole chunk with that word's
 * history. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

/* Call it once, after the last move. It also shrinks what earlier launches touched of the arrays.
 */
void wg_resample_lines(const struct wg_kernel_analysis *analysis, struct wg_variant *variant);
