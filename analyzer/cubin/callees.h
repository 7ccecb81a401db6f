/* With -rdc or -G, a kernel calls functions that the driver loads wherever it likes, and a site in
 * one has an offset that means nothing. Functions start on 128-byte boundaries, though, so the
 * spacing and kinds of the sites mostly fit one place in one function. */
#pragma once

#include "analyzer/cubin/cubin.h"
#include "base/trace.h"

/* Gives the function that holds a site, and sets *offset within it. NULL unless one fits best. */
const struct wg_function *wg_find_callee(const struct wg_image *image, const struct wg_trace *trace,
                                         size_t site, int64_t *offset);
