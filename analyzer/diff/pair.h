/* Judges one pair of launch classes: worse, better or the same, and why. */
#pragma once

#include "analyzer/diff/diff.h"

/* Fills in all of a pair that wg_diff_match leaves open. Release it with wg_pair_clear. */
void wg_pair_judge(struct wg_pair *pair, double tolerance);
void wg_pair_clear(struct wg_pair *pair);

/* NAN for a kernel without a prediction. */
double wg_predicted_us(const struct wg_kernel_report *kernel);

/* Over all its launches; 0 for NULL. */
double wg_predicted_total_us(const struct wg_kernel_report *kernel);
