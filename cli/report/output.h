/* Where a report goes. A file is written under a temporary name and then renamed, so that a failure
 * leaves an earlier one whole. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

struct wg_output {
    FILE *stream;
    char *path;      /* With links resolved; NULL for standard output. */
    char *temporary; /* NULL unless the stream is to replace `path`. */
};

/* Fails, before any slow work, if `path` cannot be written or holds a profile, a calibration, a
 * program or source code. NULL and "-" are standard output. */
struct wg_error *wg_output_check(const char *path);

/* On success the caller must call wg_output_finish. */
struct wg_error *wg_output_open(const char *path, struct wg_output *output);

/* Puts the file in place unless `error` is set or writing failed. Returns that error. */
struct wg_error *wg_output_finish(struct wg_output *output, struct wg_error *error);

/* True for a terminal, unless NO_COLOR is set or TERM is dumb. */
bool wg_output_wants_colour(FILE *stream);
