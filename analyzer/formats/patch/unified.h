/* Writes changes to one file as a unified diff. */
#pragma once

#include <stdio.h>

#include "db/profile.h"

/* Replaces some bytes of a source, within one line, by `text`. */
struct wg_replacement {
    const struct wg_source *source;
    size_t begin, end;
    char *text;
};

/* The replacements are in one source, in order and apart. Every other byte stays as it is. */
void wg_unified_write(const char *path, const struct wg_replacement *replacements, size_t count,
                      FILE *out);

/* Whether the lines that a diff would show are free of control characters and marks that reorder
 * text. */
bool wg_unified_can_show(const struct wg_replacement *replacement);
