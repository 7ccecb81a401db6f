/* Gives both runs the same stdin. A file is read twice; a pipe is copied as the first run reads it.
 * A terminal is left to the first run, and the second reads nothing. */
#pragma once

#include <stdbool.h>

struct wg_input;

/* `copy_path` is where a pipe's bytes are kept. */
struct wg_input *wg_input_create(const char *copy_path);
void wg_input_destroy(struct wg_input *input); /* Accepts NULL. */

/* Descriptors for the two runs, in turn. The second is -1 if the copy could not be kept. */
int wg_input_first(struct wg_input *input);
int wg_input_second(struct wg_input *input);
