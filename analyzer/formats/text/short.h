/* The short report that `profile` prints when it ends. */
#pragma once

#include "analyzer/formats/reporter.h"

/* A few lines: the summary, the first options->top actions, what was not seen, and what to run
 * next. */
void wg_text_write_short(const struct wg_report *report, const struct wg_write_options *options,
                         FILE *out);
