/* Picks the real request that a finding is drawn with. */
#pragma once

#include "analyzer/cures/draft.h"
#include "analyzer/study.h"

/* Sets lanes_now, and with a draft in which the finding is cured, lanes_cured. */
void wg_finding_draw(const struct wg_study *study, size_t site, const struct wg_draft *cured,
                     struct wg_finding *finding);
