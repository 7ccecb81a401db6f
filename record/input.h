/* Gives every run the same stdin. A file is read again; a pipe is copied as the first run reads it.
 * A terminal is left to the first run, and later ones read nothing. */
#pragma once

#include <stdbool.h>

struct wg_input;

/* Needs the signals held. */
struct wg_input *wg_input_create(void);
void wg_input_destroy(struct wg_input *input); /* Accepts NULL. */

/* Descriptors for the first run, and for each later one; -1 if the copy could not be kept. */
int wg_input_first(struct wg_input *input);
int wg_input_again(struct wg_input *input);
