/* Draws every conclusion about one launch class. */
#pragma once

#include "analyzer/recorded_kernel.h"
#include "analyzer/report.h"

struct wg_analysis_options {
    const struct wg_calibration *calibration; /* Or NULL. */
    bool ranks_shapes;          /* Ranking block shapes takes longer than all the rest. */
    bool skips_hopeless_shapes; /* Where none could gain, it then ranks none. */
};

/* Fills in what the model says of the class by itself: no names, shares or options. Thread-safe.
 * Release it with wg_kernel_report_clear. */
void wg_analyse_kernel(const struct wg_profile *profile, const struct wg_recorded_kernel *recorded,
                       const struct wg_analysis_options *options, struct wg_kernel_report *kernel);
void wg_sort_findings(struct wg_kernel_report *kernel); /* By saving. */
void wg_kernel_report_clear(struct wg_kernel_report *kernel);
