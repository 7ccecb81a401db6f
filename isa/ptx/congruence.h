/* What is known of values modulo one number, such as the size of a record. It follows phis and
 * selections, so it sees that a pointer which steps by whole records stays on one field. */
#pragma once

#include "isa/ptx/values.h"

/* The value is `residue` plus a multiple of `modulus`, which divides the number asked about. */
struct wg_congruence {
    uint32_t modulus, residue;
};

struct wg_ptx_congruences {
    const struct wg_ptx_values *values;
    uint32_t modulus;
    const int64_t
        *pointers; /* For each 8 bytes of the parameters: what a pointer there counts as. */
    struct wg_congruence *of; /* By value. */
};

/* `values` must be those of a launch. The result lives in their arena. */
void wg_ptx_congruences_build(const struct wg_ptx_values *values, uint32_t modulus,
                              const int64_t *pointers, struct wg_ptx_congruences *congruences);

struct wg_congruence wg_ptx_congruence_of(const struct wg_ptx_congruences *congruences,
                                          const struct wg_polynomial *polynomial);

static inline uint64_t wg_gcd(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}
