/* The paths of source files, as a line table spells them. */
#pragma once

#include <stdbool.h>

/* Whether the file belongs to the toolkit, the compiler or a framework rather than to the user. */
bool wg_path_is_toolkit(const char *path);

/* Undoes the compiler's escapes, and drops ".", ".." and "//". The caller frees the result. */
char *wg_path_tidy(const char *path);
