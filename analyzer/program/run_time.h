/* Where the run's wall time went. */
#pragma once

#include "analyzer/report.h"

/* Sets report->time. */
struct wg_error *wg_account_for_time(struct wg_report *report);
