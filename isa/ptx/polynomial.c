#include "isa/ptx/polynomial.h"

#include <string.h>

struct sum {
    struct wg_monomial monomials[WG_POLYNOMIAL_MONOMIALS];
    uint32_t count;
    bool overflowed;
};

static int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static int compare_atoms(const struct wg_monomial *a, const struct wg_monomial *b)
{
    return memcmp(a->atoms, b->atoms, sizeof a->atoms);
}

static void accumulate(struct sum *sum, struct wg_monomial monomial, int64_t factor)
{
    monomial.coefficient = wrapping_product(monomial.coefficient, factor);
    struct wg_monomial *at = sum->monomials, *end = at + sum->count;
    while (at < end && compare_atoms(at, &monomial) < 0)
        at++;
    if (at < end && compare_atoms(at, &monomial) == 0) {
        at->coefficient = (int64_t)((uint64_t)at->coefficient + (uint64_t)monomial.coefficient);
        if (at->coefficient == 0) {
            memmove(at, at + 1, (size_t)(end - at - 1) * sizeof *at);
            sum->count--;
        }
    } else if (sum->count == WG_POLYNOMIAL_MONOMIALS) {
        sum->overflowed = true;
    } else if (monomial.coefficient) {
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        *at = monomial;
        sum->count++;
    }
}

static const struct wg_polynomial *finish(struct wg_arena **arena, const struct sum *sum)
{
    if (sum->overflowed)
        return NULL;
    size_t bytes = sum->count * sizeof *sum->monomials;
    struct wg_polynomial *result = wg_arena_allocate(arena, 1, sizeof *result + bytes);
    result->count = sum->count;
    memcpy(result->monomials, sum->monomials, bytes);
    return result;
}

const struct wg_polynomial *wg_polynomial_constant(struct wg_arena **arena, int64_t value)
{
    return finish(arena, &(struct sum){.monomials = {{value, {0}}}, .count = value != 0});
}

const struct wg_polynomial *wg_polynomial_atom(struct wg_arena **arena, uint32_t atom)
{
    return finish(arena, &(struct sum){.monomials = {{1, {atom}}}, .count = 1});
}

const struct wg_polynomial *wg_polynomial_add(struct wg_arena **arena,
                                              const struct wg_polynomial *a, int64_t factor,
                                              const struct wg_polynomial *b)
{
    if (!a || !b)
        return NULL;
    struct sum sum = {.count = a->count};
    memcpy(sum.monomials, a->monomials, a->count * sizeof *a->monomials);
    for (uint32_t i = 0; i < b->count; i++)
        accumulate(&sum, b->monomials[i], factor);
    return finish(arena, &sum);
}

static void accumulate_product(struct sum *sum, const struct wg_monomial *a,
                               const struct wg_monomial *b)
{
    struct wg_monomial product = {.coefficient = a->coefficient};
    unsigned i = 0, j = 0;
    for (unsigned k = 0; k < WG_POLYNOMIAL_DEGREE; k++)
        product.atoms[k] = a->atoms[i] >= b->atoms[j] ? a->atoms[i++] : b->atoms[j++];
    sum->overflowed |=
        (i < WG_POLYNOMIAL_DEGREE && a->atoms[i]) || (j < WG_POLYNOMIAL_DEGREE && b->atoms[j]);
    accumulate(sum, product, b->coefficient);
}

const struct wg_polynomial *wg_polynomial_multiply(struct wg_arena **arena,
                                                   const struct wg_polynomial *a,
                                                   const struct wg_polynomial *b)
{
    if (!a || !b)
        return NULL;
    struct sum sum = {.count = 0};
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count && !sum.overflowed; j++)
            accumulate_product(&sum, &a->monomials[i], &b->monomials[j]);
    return finish(arena, &sum);
}

const struct wg_polynomial *wg_polynomial_divide(struct wg_arena **arena,
                                                 const struct wg_polynomial *a, int64_t divisor)
{
    if (!a)
        return NULL;
    struct sum sum = {.count = a->count};
    for (uint32_t i = 0; i < a->count; i++) {
        sum.overflowed |= a->monomials[i].coefficient % divisor != 0;
        sum.monomials[i] = a->monomials[i];
        sum.monomials[i].coefficient /= divisor;
    }
    return finish(arena, &sum);
}

const struct wg_polynomial *wg_polynomial_substitute(struct wg_arena **arena,
                                                     const struct wg_polynomial *a, uint32_t atom,
                                                     const struct wg_polynomial *replacement)
{
    if (!a || !wg_polynomial_uses(a, atom))
        return a;
    const struct wg_polynomial *result = wg_polynomial_constant(arena, 0);
    for (const struct wg_monomial *monomial = a->monomials; monomial < a->monomials + a->count;
         monomial++) {
        struct sum rest = {.monomials = {{monomial->coefficient, {0}}}, .count = 1};
        for (unsigned from = 0, to = 0; from < WG_POLYNOMIAL_DEGREE; from++)
            if (monomial->atoms[from] != atom)
                rest.monomials[0].atoms[to++] = monomial->atoms[from];
        const struct wg_polynomial *product = finish(arena, &rest);
        for (unsigned power = wg_monomial_power(monomial, atom); power > 0; power--)
            product = wg_polynomial_multiply(arena, product, replacement);
        result = wg_polynomial_add(arena, result, 1, product);
    }
    return result;
}

int64_t wg_polynomial_coefficient(const struct wg_polynomial *a, uint32_t atom)
{
    for (uint32_t i = 0; a && i < a->count; i++)
        if (a->monomials[i].atoms[0] == atom && !a->monomials[i].atoms[1])
            return a->monomials[i].coefficient;
    return 0;
}

bool wg_polynomial_is_constant(const struct wg_polynomial *a, int64_t *value)
{
    *value = wg_polynomial_coefficient(a, 0);
    return a && a->count == (*value != 0);
}

bool wg_polynomial_distance(const struct wg_polynomial *a, const struct wg_polynomial *b,
                            int64_t *distance)
{
    if (!a || !b)
        return false;
    int64_t from = wg_polynomial_coefficient(b, 0), to = wg_polynomial_coefficient(a, 0);
    uint32_t skip_a = to != 0, skip_b = from != 0; /* The constant term sorts first. */
    *distance = (int64_t)((uint64_t)to - (uint64_t)from);
    return a->count - skip_a == b->count - skip_b &&
           !memcmp(a->monomials + skip_a, b->monomials + skip_b,
                   (a->count - skip_a) * sizeof *a->monomials);
}

unsigned wg_monomial_power(const struct wg_monomial *monomial, uint32_t atom)
{
    unsigned power = 0;
    for (unsigned i = 0; i < WG_POLYNOMIAL_DEGREE; i++)
        power += monomial->atoms[i] == atom;
    return power;
}

bool wg_polynomial_uses(const struct wg_polynomial *a, uint32_t atom)
{
    for (uint32_t i = 0; a && i < a->count; i++)
        if (wg_monomial_power(&a->monomials[i], atom))
            return true;
    return false;
}
