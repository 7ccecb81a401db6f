#include "isa/ptx/congruence.h"

/* A modulus of 0 marks a value that nothing has reached yet, so that a loop starts hopeful. */
static const struct wg_congruence unreached = {0, 0}, unknown = {1, 0};

static struct wg_congruence make(uint64_t modulus, uint64_t residue)
{
    return modulus ? (struct wg_congruence){(uint32_t)modulus, (uint32_t)(residue % modulus)}
                   : unreached;
}

static struct wg_congruence exactly(uint32_t modulus, int64_t number)
{
    return make(modulus, (uint64_t)(number % modulus + modulus));
}

static struct wg_congruence product(uint32_t modulus, struct wg_congruence a,
                                    struct wg_congruence b)
{
    if (!a.modulus || !b.modulus)
        return unreached;
    uint64_t common = wg_gcd(modulus, (uint64_t)a.modulus * b.modulus);
    common = wg_gcd(common, (uint64_t)a.modulus * b.residue);
    common = wg_gcd(common, (uint64_t)b.modulus * a.residue);
    return make(common, (uint64_t)a.residue * b.residue);
}

static struct wg_congruence either(struct wg_congruence a, struct wg_congruence b)
{
    if (!a.modulus || !b.modulus)
        return a.modulus ? a : b;
    uint32_t apart = a.residue > b.residue ? a.residue - b.residue : b.residue - a.residue;
    return make(wg_gcd(wg_gcd(a.modulus, b.modulus), apart), a.residue);
}

static struct wg_congruence of_atom(const struct wg_ptx_congruences *congruences, uint32_t atom)
{
    if (atom >= WG_PTX_VALUE_ATOM(0))
        return congruences->of[atom - WG_PTX_VALUE_ATOM(0)];
    if (atom >= WG_PTX_PARAMETER_ATOM(0))
        return exactly(congruences->modulus,
                       congruences->pointers[(atom - WG_PTX_PARAMETER_ATOM(0)) / 8]);
    return unknown;
}

struct wg_congruence wg_ptx_congruence_of(const struct wg_ptx_congruences *congruences,
                                          const struct wg_polynomial *polynomial)
{
    if (!polynomial)
        return unknown;
    struct wg_congruence sum = exactly(congruences->modulus, 0);
    for (uint32_t i = 0; i < polynomial->count; i++) {
        const struct wg_monomial *monomial = &polynomial->monomials[i];
        struct wg_congruence term = exactly(congruences->modulus, monomial->coefficient);
        for (unsigned j = 0; j < WG_POLYNOMIAL_DEGREE && monomial->atoms[j]; j++)
            term = product(congruences->modulus, term, of_atom(congruences, monomial->atoms[j]));
        if (!term.modulus)
            return unreached;
        sum = make(wg_gcd(sum.modulus, term.modulus), (uint64_t)sum.residue + term.residue);
    }
    return sum;
}

static struct wg_congruence of_value(const struct wg_ptx_congruences *congruences, uint32_t value)
{
    const struct wg_ptx_values *values = congruences->values;
    const struct wg_ptx_ssa *ssa = values->ssa;
    const struct wg_ptx_phi *phi = wg_ptx_phi_of(ssa, value);
    struct wg_congruence result = congruences->of[value];
    if (phi) {
        for (uint32_t i = 0; i < ssa->graph->blocks[phi->block].predecessor_count; i++)
            if (phi->inputs[i] != WG_PTX_NONE)
                result =
                    either(result, wg_ptx_congruence_of(congruences, values->of[phi->inputs[i]]));
        return result;
    }
    uint32_t at = ssa->statement_of[value];
    const struct wg_ptx_statement *statement = &ssa->graph->code->statements[at];
    bool selects =
        wg_ptx_is(statement, "selp") || wg_ptx_is(statement, "min") || wg_ptx_is(statement, "max");
    if (!selects || wg_ptx_operand(statement, WG_PTX_GUARD))
        return unknown;
    for (unsigned i = 1; i <= 2; i++) {
        const struct wg_polynomial *input =
            wg_ptx_term_value(values, at, wg_ptx_operand(statement, i));
        result = either(result, wg_ptx_congruence_of(congruences, input));
    }
    return result;
}

void wg_ptx_congruences_build(const struct wg_ptx_values *values, uint32_t modulus,
                              const int64_t *pointers, struct wg_ptx_congruences *congruences)
{
    uint32_t count = values->ssa->term_count + values->ssa->phi_count;
    *congruences = (struct wg_ptx_congruences){values, modulus, pointers, NULL};
    WG_ARENA_NEW(values->arena, congruences->of, count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t value = 0; value < count; value++) {
            if (!values->of[value] || congruences->of[value].modulus == 1)
                continue;
            struct wg_congruence found = of_value(congruences, value);
            changed |= found.modulus != congruences->of[value].modulus;
            congruences->of[value] = found;
        }
    }
    for (uint32_t value = 0; value < count; value++)
        if (!congruences->of[value].modulus)
            congruences->of[value] = unknown;
}
