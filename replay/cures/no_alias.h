/* What a compiler does once it knows that some pointers alias nothing else. `pointers` are those.
 * Each pass leaves the code alone if it finds nothing to do. */
#pragma once

#include "replay/cures/candidate.h"

/* Replaces loads of what is already in a register, and drops stores that are overwritten. */
struct wg_error *wg_forward_accesses(struct wg_candidate *candidate, uint64_t pointers);

/* Keeps a location in a register throughout a loop: `sums[i] +=` then stores once, at the end. */
struct wg_error *wg_promote_accesses(struct wg_candidate *candidate, uint64_t pointers);
