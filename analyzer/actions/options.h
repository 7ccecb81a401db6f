/* Lists the ways to change each launch class: the model's, and those that trials measured. */
#pragma once

#include "analyzer/kernel_report.h"

/* Adds what the findings of `studied` offer. That is `kernel` itself, or else the analysis of it
 * with `layouts` in place. */
void wg_add_finding_options(const struct wg_kernel_report *studied, uint64_t layouts,
                            struct wg_kernel_report *kernel);

/* Predicts the kernel with each of `layouts`. With `is_thorough`, it also finds the
 * cures that would remain. Thread-safe for distinct kernels. */
void wg_add_layout_options(const struct wg_report *report,
                           const struct wg_recorded_kernel *recorded,
                           const struct wg_analysis_options *settings, uint64_t layouts,
                           bool is_thorough, struct wg_kernel_report *kernel);

/* Adds the kernel's accepted trials, except those that change only part of a layout's arrays. */
void wg_add_trial_options(const struct wg_report *report, struct wg_kernel_report *kernel);

void wg_options_destroy(struct wg_alternative *options, size_t count);
