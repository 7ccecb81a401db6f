/* From files on the command line to a report. */
#pragma once

#include "analyzer/report.h"

/* The card to predict on. With neither field, the one that recorded the profile. */
struct wg_card {
    const char *calibration_path, *gpu;
};

struct wg_analysis {
    struct wg_profile *profile;
    struct wg_calibration *chosen; /* For the target, or NULL. */
    struct wg_report *report;
};

/* Starts from a zeroed analysis, which the caller clears whether or not these succeed. */
struct wg_error *wg_analysis_open(struct wg_analysis *analysis, const char *const *paths,
                                  size_t path_count, const struct wg_card *target);

/* Whether the target or the profile gave it any calibration. */
bool wg_analysis_is_calibrated(const struct wg_analysis *analysis);

/* Without a target, gives each GPU that lacks a calibration one of the same model of card, from the
 * default store or those that are built in. It carries a note that says so. */
void wg_analysis_borrow_calibrations(struct wg_analysis *analysis);

/* Makes the report on `calibration`, or with NULL for the target. Shows progress on a terminal. */
struct wg_error *wg_analysis_run(struct wg_analysis *analysis,
                                 const struct wg_calibration *calibration);
void wg_analysis_clear(struct wg_analysis *analysis);
