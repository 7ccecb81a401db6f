/* Kernels that run only in graphs, or on a GPU whose counters are closed, have no counts. */
#pragma once

#include "model/timing/listing.h"

/* Sets the counts and wavefronts of the decoded steps from the trace. Returns false if a loop may
 * have run that the trace says nothing about. */
bool wg_estimate_counts(const struct wg_kernel *kernel, struct wg_listing *listing);
