/* Runs every probe on a GPU. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/host_costs.h"
#include "base/notes.h"
#include "base/sample.h"

typedef void wg_microbench_progress(size_t done, size_t total, const char *sweep);

/* On success the caller frees *samples. Doubts about them are added to `notes`. */
struct wg_error *wg_microbench_run(int ordinal, wg_microbench_progress *progress,
                                   struct wg_sample **samples, size_t *sample_count,
                                   struct wg_host_costs *host, struct wg_notes *notes);
