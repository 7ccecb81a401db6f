#pragma once

#include <stdbool.h>

#include "collector/spool/config.h"

/* Whether the -k pattern selects this kernel. An empty one selects all. */
bool wg_name_matches(const char *pattern, enum wg_name_base base, const char *mangled);

/* The name as -k would have to give it. The caller frees it; NULL if memory ran out. */
char *wg_name_in_base(enum wg_name_base base, const char *mangled);
