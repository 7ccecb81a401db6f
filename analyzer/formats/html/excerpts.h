/* The source excerpts that an HTML report carries. */
#pragma once

#include <jansson.h>

#include "analyzer/report.h"

/* The source lines around each finding, as {"root": DIR, "files": {PATH: {LINE: TEXT or null}}}.
 * A page gets passed around, so it carries no more of the user's code than that. */
json_t *wg_html_excerpts(const struct wg_report *report, const char *wanted_root);
