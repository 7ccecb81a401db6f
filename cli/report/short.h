/* Prints the short report of a profile. */
#pragma once

#include <stdio.h>

#include "cli/report/analysis.h"

/* Prints the few lines that `profile` ends with, and the command that gives the full report. */
struct wg_error *wg_report_print_short(const char *profile_path, FILE *out);
struct wg_error *wg_analysis_print_short(struct wg_analysis *opened, FILE *out);
