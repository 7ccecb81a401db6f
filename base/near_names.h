/* Suggestions for a name that matched nothing. */
#pragma once

#include <stddef.h>

/* The end of a sentence, such as "; the closest are 'a', 'b'", with up to three distinct names; ""
 * if there are none. Of names that are equally close, the earlier wins. The caller frees it. */
char *wg_near_names(const char *wanted, const char *const *names, size_t count);
