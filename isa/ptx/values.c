#include "isa/ptx/values.h"

#include <string.h>

static int64_t extend(int64_t value, uint32_t bits, bool is_signed)
{
    if (bits == 0 || bits >= 64)
        return value;
    uint64_t low = (uint64_t)value & ((UINT64_C(1) << bits) - 1), sign = UINT64_C(1) << (bits - 1);
    return (int64_t)(is_signed ? (low ^ sign) - sign : low);
}

static const struct wg_polynomial *symbol_value(const struct wg_ptx_values *values,
                                                const struct wg_ptx_term *term)
{
    const struct wg_ptx_code *code = values->ssa->graph->code;
    const struct wg_ptx_launch *launch = values->launch;
    enum wg_ptx_index index;
    unsigned axis;
    if (wg_ptx_decode_index(term, &index, &axis)) {
        if (launch && (index == WG_PTX_NTID || index == WG_PTX_NCTAID))
            return wg_polynomial_constant(
                values->arena, (index == WG_PTX_NTID ? launch->block : launch->grid)[axis]);
        return wg_polynomial_atom(values->arena, WG_PTX_INDEX_ATOM(index, axis));
    }
    for (uint32_t i = 0; i < code->parameter_count; i++)
        if (!strcmp(code->parameters[i].name, term->text))
            return wg_polynomial_add(
                values->arena, wg_polynomial_constant(values->arena, code->parameters[i].offset), 1,
                wg_polynomial_atom(values->arena, WG_PTX_BLOCK_ATOM));
    return NULL;
}

const struct wg_polynomial *wg_ptx_term_value(const struct wg_ptx_values *values,
                                              uint32_t statement, const struct wg_ptx_term *term)
{
    const struct wg_polynomial *base = NULL;
    if (term && term->kind == WG_PTX_INTEGER)
        return wg_polynomial_constant(values->arena, term->value);
    if (term && term->kind == WG_PTX_SYMBOL)
        base = symbol_value(values, term);
    if (term && term->kind == WG_PTX_REGISTER && !term->text) {
        uint32_t value = wg_ptx_reaching(values->ssa, statement, term);
        base = value == WG_PTX_NONE ? NULL : values->of[value];
    }
    if (!base || !term->value)
        return base;
    return wg_polynomial_add(values->arena, base, 1,
                             wg_polynomial_constant(values->arena, term->value));
}

bool wg_ptx_parameter_offset(const struct wg_ptx_values *values, uint32_t at,
                             const struct wg_ptx_term *term, uint32_t *offset)
{
    const struct wg_ptx_code *code = values->ssa->graph->code;
    const struct wg_ptx_statement *statement = &code->statements[at];
    struct wg_ptx_access access;
    if (!term->written || !wg_ptx_decode_access(statement, &access) || !access.plain)
        return false;
    const struct wg_polynomial *address = wg_ptx_term_value(values, at, access.address);
    int64_t start;
    if (wg_polynomial_coefficient(address, WG_PTX_BLOCK_ATOM) != 1 ||
        !wg_polynomial_distance(address, wg_polynomial_atom(values->arena, WG_PTX_BLOCK_ATOM),
                                &start) ||
        (uint64_t)start > code->parameter_bytes)
        return false;
    *offset = (uint32_t)start + (uint32_t)(term - statement->terms) * access.element_bytes;
    return *offset + access.element_bytes <= code->parameter_bytes;
}

static const struct wg_polynomial *parameter_value(const struct wg_ptx_values *values,
                                                   uint32_t offset, const char *type)
{
    const struct wg_ptx_launch *launch = values->launch;
    uint32_t bits = wg_ptx_type_bits(type);
    if (type[0] == 'f' || bits > 64)
        return NULL;
    if (!launch || (bits == 64 && launch->is_pointer[offset / 8]))
        return wg_polynomial_atom(values->arena, WG_PTX_PARAMETER_ATOM(offset));
    int64_t number = 0;
    memcpy(&number, launch->arguments + offset, bits / 8);
    return wg_polynomial_constant(values->arena, extend(number, bits, bits >= 32 || *type == 's'));
}

/* What is not polynomial can still be worked out for constants that are not negative. */
static bool fold(const struct wg_ptx_statement *statement, int64_t a, int64_t b, int64_t *result)
{
    if (a < 0 || b < 0)
        return false;
    if (wg_ptx_is(statement, "div") && b)
        *result = a / b;
    else if (wg_ptx_is(statement, "rem") && b)
        *result = a % b;
    else if (wg_ptx_is(statement, "shr") && b < 64)
        *result = a >> b;
    else if (wg_ptx_is(statement, "and"))
        *result = a & b;
    else if (wg_ptx_is(statement, "min") || wg_ptx_is(statement, "max"))
        *result = (a < b) == wg_ptx_is(statement, "min") ? a : b;
    else
        return false;
    return true;
}

/* Shifts and masks by a constant, where compilers use them for arithmetic. */
static const struct wg_polynomial *bitwise(struct wg_arena **arena,
                                           const struct wg_ptx_statement *statement,
                                           const struct wg_polynomial *a, int64_t b)
{
    const int64_t word = INT64_C(1) << 32;
    if (wg_ptx_is(statement, "shl") && b >= 0 && b < 63)
        return wg_polynomial_multiply(arena, a, wg_polynomial_constant(arena, INT64_C(1) << b));
    if (wg_ptx_is(statement, "shr") && b >= 0 && b <= 32 && wg_polynomial_divide(arena, a, word))
        return wg_polynomial_divide(arena, a, INT64_C(1) << b); /* Extends a 32-bit index. */
    if (wg_ptx_is(statement, "and") && b == word - 1)
        return a;
    if (wg_ptx_is(statement, "or") && b > 0 && b < word &&
        wg_polynomial_divide(arena, a, INT64_C(2) << (63 - __builtin_clzll((uint64_t)b))))
        return wg_polynomial_add(arena, a, 1, wg_polynomial_constant(arena, b));
    return NULL;
}

static const struct wg_polynomial *arithmetic(struct wg_arena **arena,
                                              const struct wg_ptx_statement *statement,
                                              const struct wg_polynomial *const operands[3])
{
    const struct wg_polynomial *a = operands[0], *b = operands[1];
    bool low = wg_ptx_has(statement, "lo") || wg_ptx_has(statement, "wide");
    int64_t first, second, folded;
    if (wg_ptx_is(statement, "mov") || wg_ptx_is(statement, "cvta") || wg_ptx_is(statement, "cvt"))
        return statement->term_count == 2 ? a : NULL;
    if (wg_ptx_is(statement, "add") || wg_ptx_is(statement, "sub"))
        return wg_polynomial_add(arena, a, wg_ptx_is(statement, "add") ? 1 : -1, b);
    if (low && (wg_ptx_is(statement, "mul") || wg_ptx_is(statement, "mul24")))
        return wg_polynomial_multiply(arena, a, b);
    if (low && (wg_ptx_is(statement, "mad") || wg_ptx_is(statement, "mad24")))
        return wg_polynomial_add(arena, wg_polynomial_multiply(arena, a, b), 1, operands[2]);
    if (wg_ptx_is(statement, "neg") || wg_ptx_is(statement, "not"))
        return wg_polynomial_add(arena, wg_polynomial_constant(arena, -wg_ptx_is(statement, "not")),
                                 -1, a);
    if (!wg_polynomial_is_constant(b, &second))
        return NULL;
    if (wg_polynomial_is_constant(a, &first) && fold(statement, first, second, &folded))
        return wg_polynomial_constant(arena, folded);
    return bitwise(arena, statement, a, second);
}

/* Whether all the types that it names are integers of 32 or 64 bits. */
static bool is_integer(const struct wg_ptx_statement *statement)
{
    for (const char *dot = strchr(statement->text, '.'); dot; dot = strchr(dot + 1, '.')) {
        uint32_t bits = wg_ptx_type_bits(dot + 1);
        if (bits &&
            (dot[1] == 'f' || dot[2] == 'f' || strchr(dot, 'x') || (bits != 32 && bits != 64)))
            return false;
    }
    return wg_ptx_type_bits(wg_ptx_type(statement)) && !wg_ptx_has(statement, "sat");
}

static const struct wg_polynomial *follow(const struct wg_ptx_values *values, uint32_t at)
{
    const struct wg_ptx_statement *statement = &values->ssa->graph->code->statements[at];
    if (!wg_ptx_is_pure(statement) || !is_integer(statement))
        return NULL;
    const char *type = wg_ptx_type(statement);
    const struct wg_polynomial *operands[3];
    for (unsigned i = 0; i < 3; i++) {
        const struct wg_ptx_term *term = wg_ptx_operand(statement, i + 1);
        bool widened = wg_ptx_has(statement, "wide");
        if (term && term->kind == WG_PTX_INTEGER && !(widened && i == 2))
            operands[i] =
                wg_polynomial_constant(values->arena, extend(term->value, wg_ptx_type_bits(type),
                                                             !widened || *type == 's'));
        else
            operands[i] = wg_ptx_term_value(values, at, term);
    }
    return arithmetic(values->arena, statement, operands);
}

static void evaluate(struct wg_ptx_values *values, uint32_t at)
{
    const struct wg_ptx_statement *statement = &values->ssa->graph->code->statements[at];
    WG_PTX_EACH_TERM (term, statement) {
        if (!term->written || term->kind != WG_PTX_REGISTER)
            continue;
        const struct wg_polynomial *result = NULL;
        uint32_t offset, value = wg_ptx_term_number(values->ssa, at, term);
        if (!wg_ptx_keeps_old(statement, term))
            result = wg_ptx_parameter_offset(values, at, term, &offset)
                         ? parameter_value(values, offset, wg_ptx_type(statement))
                         : follow(values, at);
        values->followed[at] = result != NULL;
        values->of[value] =
            result ? result : wg_polynomial_atom(values->arena, WG_PTX_VALUE_ATOM(value));
    }
}

void wg_ptx_values_build(const struct wg_ptx_ssa *ssa, const struct wg_ptx_launch *launch,
                         struct wg_arena **arena, struct wg_ptx_values *values)
{
    const struct wg_ptx_graph *graph = ssa->graph;
    *values = (struct wg_ptx_values){.ssa = ssa, .launch = launch, .arena = arena};
    values->of = wg_arena_allocate(arena, (size_t)ssa->term_count + ssa->phi_count, sizeof(void *));
    WG_ARENA_NEW(arena, values->followed, graph->code->count);
    for (uint32_t value = ssa->term_count; value < ssa->term_count + ssa->phi_count; value++)
        values->of[value] = wg_polynomial_atom(arena, WG_PTX_VALUE_ATOM(value));
    for (uint32_t rank = 0; rank < graph->reached_count; rank++) {
        const struct wg_ptx_block *block = &graph->blocks[graph->order[rank]];
        for (uint32_t at = block->begin; at < block->end; at++)
            evaluate(values, at);
    }
}
