/* The commands that a report tells its reader to run next. The caller frees each. */
#pragma once

#include "analyzer/report.h"

char *wg_report_command(const struct wg_report *report);

/* The one that adds trials; NULL if the report has some, or has only libraries' kernels. */
char *wg_prove_command(const struct wg_report *report);
