/* Code without branches, whose instruction counts follow from a trace of its accesses. Counting it
 * on the GPU as well would take nearly as long again. */
#pragma once

#include <stddef.h>

#include "isa/sass.h"

/* Whether it only uses global memory, and each stretch after a conditional exit has an access that
 * no predicate guards. It allocates nothing. */
bool wg_is_straight(const unsigned char *code, size_t code_bytes, uint32_t architecture);

/* Fills in at most code_bytes / WG_INSTRUCTION_BYTES counts, and returns how many. An instruction
 * that is no access is taken to run on all the lanes of its stretch, whatever its predicate. */
size_t wg_count_straight(const unsigned char *code, size_t code_bytes, uint32_t architecture,
                         const struct wg_geometry *geometry, const struct wg_trace *trace,
                         struct wg_count *counts);
