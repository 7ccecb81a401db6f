/* Accounts for the run's wall time. */
#pragma once

#include "analyzer/report.h"

/* Sets report->time. The report must have its arrays. */
struct wg_error *wg_account_for_time(struct wg_report *report);
void wg_run_time_clear(struct wg_run_time *time);

/* The traced array that holds a device address, or NULL. */
const struct wg_program_array *wg_array_at(const struct wg_report *report, uint64_t address);
