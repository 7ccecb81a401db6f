/* Tells the kernels that the user cannot change. */
#pragma once

#include "analyzer/report.h"

extern const char wg_library_cupy[], wg_library_pytorch[];

/* What Python calls the operation of an elementwise kernel of those two, such as "add". The
 * caller frees it. */
char *wg_operation_of(const struct wg_kernel_report *kernel);

/* Sets kernel->library, and keeps the findings of a library's kernel from asking for a change in
 * it. The kernel must have its name. */
void wg_recognise_library(struct wg_kernel_report *kernel);
