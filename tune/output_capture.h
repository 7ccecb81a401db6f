/* Takes the standard streams away from the programs that start meanwhile, and keeps the last line
 * of their stderr, which says why one failed. */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct wg_output_capture {
    int saved[3];
    FILE *errors;
};

/* On success the caller must call wg_output_capture_end. */
struct wg_error *wg_output_capture_begin(struct wg_output_capture *capture);

/* Gives the streams back. The caller frees the line, which may be empty. */
char *wg_output_capture_end(struct wg_output_capture *capture);
