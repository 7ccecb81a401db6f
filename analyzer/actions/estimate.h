/* The time of one launch class after some edits, from its options. Trials go before the model. */
#pragma once

#include "analyzer/report.h"

struct wg_edits {
    uint64_t layouts;
    uint32_t proven, predicted; /* The cures that may be taken from trials, and from the model. */
};

struct wg_estimate {
    double time_share; /* Of today's. */
    enum wg_evidence evidence;
    const struct wg_alternative *option; /* That has the cures of the code, or NULL. */
    bool
        is_unknown; /* Nothing reliable says what the layouts do to it, so they count as no gain. */
};

struct wg_estimate wg_estimate(const struct wg_kernel_report *kernel, struct wg_edits edits);

/* Whether the model's option still has a say: no trial has settled it, and the model fits. */
bool wg_option_stands(const struct wg_kernel_report *kernel, const struct wg_alternative *option);
