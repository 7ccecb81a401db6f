/* The short report that `profile` prints when it ends. */
#pragma once

#include "analyzer/formats/reporter.h"

/* A few lines: the summary, the first options->top things to do, and what was not seen. */
void wg_text_write_short(const struct wg_report *report, const struct wg_write_options *options,
                         FILE *out);
