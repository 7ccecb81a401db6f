/* Names of kernels and symbols, as a reader wants them. The caller frees every result. */
#pragma once

#include <stddef.h>

enum { WG_LABEL_BYTES = 60 };

/* Demangled, without return type and parameters. A name that is not C++'s stays as it is. */
char *wg_demangle(const char *mangled);

/* One label of at most WG_LABEL_BYTES per name: equal for equal names, and distinct otherwise. A
 * label that is cut keeps the part where its name differs from the most similar one. */
char **wg_labels_create(const char *const *names, size_t count);
