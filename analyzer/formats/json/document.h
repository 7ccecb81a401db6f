/* The documents that report.schema.json and diff.schema.json describe. The caller owns each. */
#pragma once

#include "analyzer/diff/diff.h"
#include "analyzer/formats/json/value.h"
#include "analyzer/report.h"

enum { WG_JSON_FORMAT = 1 };

json_t *wg_json_report(const struct wg_report *report);
json_t *wg_json_kernel(const struct wg_kernel_report *kernel);
json_t *wg_json_finding(const struct wg_finding *finding);
json_t *wg_json_action(const struct wg_report *report, const struct wg_action *action);
json_t *wg_json_place(const struct wg_location *location); /* Its file, line, text and offset. */
json_t *wg_json_cures(uint32_t cures);
json_t *wg_json_diff(const struct wg_diff *diff);

/* Adds "ranks" and "rank_imbalance" to a report or a kernel. */
void wg_json_add_ranks(json_t *json, const struct wg_rank_time *ranks, size_t count);

/* Adds "program", "actions", "arrays", "calls" and "ranges" to a report. */
void wg_json_add_program(json_t *json, const struct wg_report *report);

/* Adds "proven_us", "proven_cures", "trials" and "untried" to a kernel. */
void wg_json_add_trials(json_t *json, const struct wg_kernel_report *kernel);
