/* What `warpgauge tune` prints at the end. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "tune/domain.h"
#include "tune/explanation.h"
#include "tune/trial.h"

struct wg_tune_result {
    const struct wg_domain *domain;
    char *const *command;                /* With its placeholders. */
    const struct wg_tune_trials *trials; /* With at least one success. */
    bool is_complete;                    /* False if the tuning was stopped. */
    const struct wg_explanation *explanation;
};

void wg_tune_result_write_text(const struct wg_tune_result *result, bool colour, FILE *out);
void wg_tune_result_write_json(const struct wg_tune_result *result, FILE *out);
