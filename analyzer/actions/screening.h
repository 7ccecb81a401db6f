/* Spares the predictions of layouts that are lost already. A layout is priced first in the kernels
 * that decide it, and in its other users only if it still stands a chance. */
#pragma once

#include "analyzer/report.h"

/* For each kernel, the layouts that it asks for or is among the costliest users of. The caller
 * frees the result. */
uint64_t *wg_deciding_layouts(const struct wg_report *report);

/* By the options so far. Trials may overrule those, so a layout that meets one always stays. */
uint64_t wg_promising_layouts(const struct wg_report *report);
