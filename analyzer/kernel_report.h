/* Draws every conclusion about one launch class. */
#pragma once

#include "analyzer/recorded_kernel.h"
#include "analyzer/report.h"

struct wg_analysis_options {
    const struct wg_calibration *calibration; /* Or NULL. */
    bool is_other_gpu; /* So the measured time cannot judge the prediction. */
    bool ranks_shapes; /* Ranking block shapes takes longer than all the rest. */
};

/* Fills all of *kernel but its names and its shares of the program's time. Thread-safe. Release it
 * with wg_kernel_report_clear. */
void wg_analyse_kernel(const struct wg_profile *profile, const struct wg_recorded_kernel *recorded,
                       const struct wg_analysis_options *options, struct wg_kernel_report *kernel);
void wg_kernel_report_clear(struct wg_kernel_report *kernel);
