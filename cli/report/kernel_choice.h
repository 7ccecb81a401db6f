/* The kernels that `report -k` chooses. */
#pragma once

#include "analyzer/report.h"

/* A pattern is a part of a name, or "regex:EXPR". With no pattern, every kernel is chosen. */
bool wg_kernel_is_chosen(const struct wg_notes *patterns, const struct wg_kernel_report *kernel);

/* Notes in the report that it is filtered, and each pattern that matches nothing, with the names
 * that come closest. Fails if none matches anything. */
struct wg_error *wg_kernel_choice_check(const struct wg_notes *patterns, struct wg_report *report);
