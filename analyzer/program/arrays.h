/* Makes the report's table of arrays from its kernels' uses, and infers their layouts. */
#pragma once

#include "analyzer/report.h"

/* Sets report->arrays and each use's `array`. The kernels must have their labels. */
void wg_gather_arrays(struct wg_report *report);

/* Sets report->layouts, most promising first and transpositions last, each array's layout, and each
 * kernel's layouts. */
void wg_infer_layouts(struct wg_report *report);

/* The layout of one of a kernel's arrays, as a trial or the model needs it. False if it has none.
 */
bool wg_layout_of_use(const struct wg_report *report, const struct wg_kernel_report *kernel,
                      size_t use, struct wg_layout *layout);

/* The layout that a finding asks for, where other kernels have outvoted it. The buffer may hold
 * other data in their turn, so it is still worth a trial. False otherwise. */
bool wg_outvoted_layout(const struct wg_report *report, const struct wg_kernel_report *kernel,
                        const struct wg_finding *finding, struct wg_layout *layout);

/* Whether the edit has this layout, whatever else it has. */
bool wg_edit_has_layout(const struct wg_trial_edit *edit, const struct wg_layout *layout);

/* Whether an earlier use of the kernel, through another pointer, is of the same array. */
bool wg_repeats_array(const struct wg_kernel_report *kernel, size_t use);

void wg_program_arrays_clear(struct wg_report *report);
