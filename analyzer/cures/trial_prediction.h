/* What the model alone says of the edits that trials made, so that the two can be compared. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* Fills kernel->trial_predictions. No measured time is used. */
void wg_predict_trials(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel);
