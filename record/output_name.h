#pragma once

#include "base/error.h"

/* Expands %p (process id), %h (host), %q{VAR}, %% and %i, the lowest number from 1 that gives a new
 * file. The caller frees *path. */
struct wg_error *wg_expand_output_name(const char *pattern, char **path);
