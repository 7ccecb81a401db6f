/* Why one configuration beats another, in the model's terms. */
#pragma once

#include "analyzer/report.h"

/* One run of the program, summed over its launches. */
struct wg_tune_totals {
    bool is_predicted; /* Every kernel is. */
    double measured_us, predicted_us;
    double resource_us[WG_RESOURCE_COUNT];
    enum wg_resource bound;
    double blocks, requests, sectors, l2_sectors, dram_bytes;
    double resident_warps; /* Per SM, weighted by time. */
};

struct wg_explanation {
    struct wg_tune_totals baseline, winner;
    struct wg_notes sentences;
};

/* The caller releases the sentences with wg_notes_clear. */
struct wg_explanation wg_explain(const struct wg_report *baseline, const struct wg_report *winner);
