/* Emits the division of an unsigned register by a constant. */
#pragma once

#include "isa/ptx/code.h"

struct wg_division {
    uint32_t quotient, remainder; /* Registers as wide as the dividend's. */
};

struct wg_division wg_emit_division(struct wg_ptx_code *out, uint32_t dividend, uint64_t divisor);

/* dividend / divisor * factor, for a dividend that is a multiple of the divisor. */
uint32_t wg_emit_exact_scaling(struct wg_ptx_code *out, uint32_t dividend, uint64_t divisor,
                               uint64_t factor);
