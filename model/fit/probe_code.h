/* The machine code of a probe, with the counts that a collector would have taken of it. */
#pragma once

#include "base/probe_code.h"
#include "model/predict.h"

/* Sets the kernel's code and counts, and the offsets of the trace's sites. The code must hold the
 * probe's kernel. The caller frees the result, which is the counts. */
struct wg_count *wg_probe_count(const struct wg_probe *probe, const struct wg_probe_code *code,
                                struct wg_trace *trace, struct wg_kernel *kernel);

/* After that, sets the kernel's divergences. The caller frees the result. */
struct wg_divergence *wg_probe_diverge(const struct wg_probe *probe, struct wg_kernel *kernel);
