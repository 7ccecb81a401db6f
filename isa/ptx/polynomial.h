/* Polynomials with integer coefficients over atoms, which are numbers that stand for unknown
 * integers. They live in an arena and never change. An operation whose result would pass the
 * limits gives NULL, and so does any operation on NULL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "isa/ptx/arena.h"

enum { WG_POLYNOMIAL_DEGREE = 6, WG_POLYNOMIAL_MONOMIALS = 24 };

struct wg_monomial {
    int64_t coefficient;                  /* Never 0; modulo 2^64. */
    uint32_t atoms[WG_POLYNOMIAL_DEGREE]; /* In falling order, then zeros. */
};

struct wg_polynomial {
    uint32_t count;
    struct wg_monomial monomials[]; /* In a fixed order. */
};

const struct wg_polynomial *wg_polynomial_constant(struct wg_arena **arena, int64_t value);
const struct wg_polynomial *wg_polynomial_atom(struct wg_arena **arena, uint32_t atom);

/* a + factor * b */
const struct wg_polynomial *wg_polynomial_add(struct wg_arena **arena,
                                              const struct wg_polynomial *a, int64_t factor,
                                              const struct wg_polynomial *b);
const struct wg_polynomial *wg_polynomial_multiply(struct wg_arena **arena,
                                                   const struct wg_polynomial *a,
                                                   const struct wg_polynomial *b);

/* NULL unless the divisor, which is positive, divides every coefficient. */
const struct wg_polynomial *wg_polynomial_divide(struct wg_arena **arena,
                                                 const struct wg_polynomial *a, int64_t divisor);
const struct wg_polynomial *wg_polynomial_substitute(struct wg_arena **arena,
                                                     const struct wg_polynomial *a, uint32_t atom,
                                                     const struct wg_polynomial *replacement);

bool wg_polynomial_is_constant(const struct wg_polynomial *a, int64_t *value);

/* Whether a - b is a constant. */
bool wg_polynomial_distance(const struct wg_polynomial *a, const struct wg_polynomial *b,
                            int64_t *distance);

/* The coefficient of the atom alone; that of atom 0 is the constant term. */
int64_t wg_polynomial_coefficient(const struct wg_polynomial *a, uint32_t atom);
bool wg_polynomial_uses(const struct wg_polynomial *a, uint32_t atom);
unsigned wg_monomial_power(const struct wg_monomial *monomial, uint32_t atom);
