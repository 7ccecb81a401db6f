/* Tells the kernels that the user cannot change. */
#pragma once

#include "analyzer/report.h"

/* Sets kernel->library, and keeps the findings of a library's kernel from asking for a change in
 * it. The kernel must have its name. */
void wg_recognise_library(struct wg_kernel_report *kernel);
