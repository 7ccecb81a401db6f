/* Follows each process's launches, copies and waits in turn, and prices what lies between its
 * kernels. Private to analyzer/program/. */
#pragma once

#include "analyzer/report.h"

/* Fills in the savings of report->time. `totals` has each operation's index in its calls.
 * *overlap_us is the time by which a process's kernels and copies ran together. */
struct wg_error *wg_follow_sequence(struct wg_report *report, const uint32_t *totals,
                                    double *overlap_us);
