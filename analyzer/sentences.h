/* Putting sentences together. */
#pragma once

#include "base/notes.h"

/* Adds a sentence to *text, which is NULL or the caller's to free. */
void wg_sentence_add(char **text, const char *format, ...) WG_PRINTF(2);

/* Such as "a, b and c"; a long list ends in "and 3 more". The caller frees it. */
char *wg_sentence_list(const struct wg_notes *words);

/* The same, with quotes around those that are single words of the user's. A kernel that owns them
 * all is named once. */
char *wg_sentence_names(const struct wg_notes *names);
