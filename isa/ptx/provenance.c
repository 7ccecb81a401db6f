#include "isa/ptx/provenance.h"

#include <string.h>

static bool merge(struct wg_ptx_origin *into, struct wg_ptx_origin from)
{
    bool grows = (from.pointers & ~into->pointers) || from.variable > into->variable ||
                 from.on_chip > into->on_chip || from.foreign > into->foreign;
    into->pointers |= from.pointers;
    into->variable |= from.variable;
    into->on_chip |= from.on_chip;
    into->foreign |= from.foreign;
    return grows;
}

static bool is_traced(struct wg_ptx_origin origin)
{
    return origin.pointers || origin.variable || origin.on_chip;
}

static const struct wg_ptx_code *code_of(const struct wg_ptx_provenance *provenance)
{
    return provenance->values->ssa->graph->code;
}

static struct wg_ptx_origin term_origin(const struct wg_ptx_provenance *provenance,
                                        const struct wg_ptx_term *term)
{
    if (term->kind == WG_PTX_REGISTER)
        return provenance->registers[term->id];
    enum wg_ptx_index index;
    unsigned axis;
    if (term->kind != WG_PTX_SYMBOL || wg_ptx_decode_index(term, &index, &axis))
        return (struct wg_ptx_origin){0};
    const struct wg_ptx_item *item =
        wg_ptx_module_find(code_of(provenance)->module, term->text, strlen(term->text));
    bool global = item && item->kind == WG_PTX_VARIABLE && item->space == WG_PTX_GLOBAL;
    return (struct wg_ptx_origin){.variable = global, .on_chip = !global};
}

/* A parameter is a pointer, whatever its value, if the code converts it to a global address. */
static void find_pointers(struct wg_ptx_provenance *provenance, bool *is_pointer)
{
    const struct wg_ptx_code *code = code_of(provenance);
    for (uint32_t at = 0; at < code->count; at++) {
        const struct wg_ptx_statement *statement = &code->statements[at];
        if (!wg_ptx_is(statement, "cvta") || !wg_ptx_has(statement, "global"))
            continue;
        const struct wg_polynomial *source =
            wg_ptx_term_value(provenance->values, at, wg_ptx_operand(statement, 1));
        uint32_t atom = source && source->count == 1 ? source->monomials[0].atoms[0] : 0;
        if (atom >= WG_PTX_PARAMETER_ATOM(0) && atom < WG_PTX_VALUE_ATOM(0) && atom % 8 == 0)
            is_pointer[(atom - WG_PTX_PARAMETER_ATOM(0)) / 8] = true;
    }
    for (uint32_t word = 0; word < code->parameter_bytes / 8; word++)
        if (is_pointer[word] && provenance->pointer_count < WG_PTX_MAX_POINTERS)
            provenance->offsets[provenance->pointer_count++] = 8 * word;
}

/* The origin of a 64-bit result that is not computed from addresses. */
static struct wg_ptx_origin seed(const struct wg_ptx_provenance *provenance, uint32_t at,
                                 const struct wg_ptx_term *term)
{
    const struct wg_ptx_statement *statement = &code_of(provenance)->statements[at];
    uint32_t offset;
    if (wg_ptx_parameter_offset(provenance->values, at, term, &offset))
        for (uint32_t i = 0; i < provenance->pointer_count; i++)
            if (provenance->offsets[i] == offset)
                return (struct wg_ptx_origin){.pointers = UINT64_C(1) << i};
    bool packs = wg_ptx_is(statement, "mov") && statement->term_count > 2 &&
                 statement->terms[2].operand != WG_PTX_GUARD;
    return (struct wg_ptx_origin){.foreign = !wg_ptx_is_pure(statement) || packs};
}

/* A sum takes its origin from the operand that is known to be an address, if there is one: the
 * other is an index, though it may have been loaded. A selection may be any of its operands. */
static struct wg_ptx_origin derive(const struct wg_ptx_provenance *provenance,
                                   const struct wg_ptx_statement *statement, bool with_foreign)
{
    struct wg_ptx_origin traced = {0}, untraced = {0};
    bool multiplies = wg_ptx_is(statement, "mul") || wg_ptx_is(statement, "mad");
    WG_PTX_EACH_TERM (term, statement) {
        if (term->written || (multiplies && term->operand != 3))
            continue;
        struct wg_ptx_origin origin = term_origin(provenance, term);
        merge(is_traced(origin) ? &traced : &untraced, origin);
    }
    bool selects = wg_ptx_is(statement, "selp") || wg_ptx_is(statement, "slct") ||
                   wg_ptx_is(statement, "min") || wg_ptx_is(statement, "max");
    if (selects || !is_traced(traced))
        merge(&traced, untraced);
    if (wg_ptx_is(statement, "cvta") && !wg_ptx_has(statement, "global"))
        return (struct wg_ptx_origin){.on_chip = true};
    traced.foreign &= with_foreign;
    return traced;
}

static void propagate(struct wg_ptx_provenance *provenance, bool with_foreign)
{
    const struct wg_ptx_code *code = code_of(provenance);
    bool changed = true;
    for (bool first = true; changed; first = false) {
        changed = false;
        for (uint32_t at = 0; at < code->count; at++) {
            const struct wg_ptx_statement *statement = &code->statements[at];
            WG_PTX_EACH_TERM (term, statement) {
                if (!term->written || term->kind != WG_PTX_REGISTER ||
                    code->registers[term->id].bits != 64)
                    continue;
                struct wg_ptx_origin origin = {0};
                if (first)
                    origin = seed(provenance, at, term);
                if (wg_ptx_is_pure(statement))
                    merge(&origin, derive(provenance, statement, with_foreign));
                origin.foreign &= with_foreign;
                changed |= merge(&provenance->registers[term->id], origin);
            }
        }
    }
}

struct wg_ptx_origin wg_ptx_access_origin(const struct wg_ptx_provenance *provenance,
                                          const struct wg_ptx_statement *statement,
                                          const struct wg_ptx_access *access)
{
    if (access->space != WG_PTX_GLOBAL && access->space != WG_PTX_GENERIC)
        return (struct wg_ptx_origin){.on_chip = true};
    struct wg_ptx_origin origin = term_origin(provenance, access->address);
    if (access->space == WG_PTX_GLOBAL)
        origin.on_chip = false;
    origin.foreign |= !is_traced(origin) || wg_ptx_has(statement, "tensor");
    return origin;
}

static void note_uses(struct wg_ptx_provenance *provenance,
                      const struct wg_ptx_statement *statement)
{
    struct wg_ptx_access access;
    bool accesses = wg_ptx_decode_access(statement, &access);
    if (accesses && access.reads)
        merge(&provenance->read, wg_ptx_access_origin(provenance, statement, &access));
    if (accesses && access.writes)
        merge(&provenance->written, wg_ptx_access_origin(provenance, statement, &access));
    if (wg_ptx_is_pure(statement))
        return;
    WG_PTX_EACH_TERM (term, statement) {
        if (term->kind != WG_PTX_REGISTER || term->written || term->address)
            continue;
        provenance->escaped |= provenance->registers[term->id].pointers;
        if (statement->effects & WG_PTX_CALLS || access.space == WG_PTX_PARAM)
            provenance->passed |= provenance->registers[term->id].pointers;
    }
}

void wg_ptx_provenance_build(const struct wg_ptx_values *values, bool *is_pointer,
                             struct wg_ptx_provenance *provenance)
{
    *provenance = (struct wg_ptx_provenance){.values = values};
    const struct wg_ptx_code *code = code_of(provenance);
    WG_ARENA_NEW(values->arena, provenance->registers, code->register_count);
    find_pointers(provenance, is_pointer);
    /* Whether a sum is foreign depends on which operands are traced, so those are settled first. */
    propagate(provenance, false);
    propagate(provenance, true);
    for (uint32_t at = 0; at < code->count; at++)
        note_uses(provenance, &code->statements[at]);
}
