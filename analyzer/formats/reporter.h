/* The output formats: a table with one file per row. */
#pragma once

#include <stdio.h>

#include "analyzer/diff/diff.h"
#include "analyzer/report.h"

struct wg_write_options {
    bool colour;
    size_t top;              /* How many entries each list of a text report shows. */
    const char *source_root; /* Paths are given from this directory; NULL to choose one. */
};

/* A reporter leaves failures of `out` to its caller, who finds them with ferror. */
struct wg_reporter {
    const char *name;
    const char *suffix; /* Of the files that get this format when none is named. */
    struct wg_error *(*write_report)(const struct wg_report *report,
                                     const struct wg_write_options *options, FILE *out);
    /* NULL if the format cannot hold a comparison. */
    void (*write_diff)(const struct wg_diff *diff, const struct wg_write_options *options,
                       FILE *out);
};

extern const struct wg_reporter wg_reporter_text, wg_reporter_json, wg_reporter_csv,
    wg_reporter_html, wg_reporter_sarif, wg_reporter_timeline, wg_reporter_patch;

extern const struct wg_reporter *const wg_reporters[]; /* Ends with NULL. */

/* Both give NULL if no format fits. */
const struct wg_reporter *wg_reporter_named(const char *name);
const struct wg_reporter *wg_reporter_for_path(const char *path);
