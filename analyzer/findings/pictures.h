/* Picks the real request that a finding is drawn with. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

/* Sets lanes_now, and with a variant in which the finding is cured, lanes_cured. */
void wg_finding_draw(const struct wg_kernel_analysis *analysis, size_t site,
                     const struct wg_variant *cured, struct wg_finding *finding);
