/* Puts advice in the words of the language that a kernel is written in. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* Rewords the findings of a kernel that is not written in CUDA C++. */
void wg_translate_findings(struct wg_kernel_report *kernel);

/* The cures that the language has no way to write. */
uint32_t wg_unwritable_cures(enum wg_language language);
