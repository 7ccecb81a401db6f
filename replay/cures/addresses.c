/* Maps the addresses of a moved array, at a cost near that of code written for the new layout.
 * What is known of an address modulo the record puts it in a window that lies within one record.
 * Only the window's start is mapped as the kernel runs, once for all the accesses that share it. */
#include <inttypes.h>
#include <string.h>

#include "isa/ptx/congruence.h"
#include "replay/cures/accesses.h"
#include "replay/cures/division.h"
#include "replay/cures/layouts.h"

enum { MAX_WINDOWS = 64 };

struct window {
    uint32_t value; /* Of the address register. */
    int64_t offset;
    uint32_t bytes;
    uint32_t mapped; /* The register that holds its new address. */
};

struct mapping {
    const struct wg_ptx_flow *flow;
    const struct wg_array_move *move;
    struct wg_ptx_code *out;
    struct wg_ptx_congruences congruences;
    uint32_t base;                      /* The register that holds the array's start. */
    uint32_t bits;                      /* Enough for any offset. */
    struct window windows[MAX_WINDOWS]; /* Those mapped in this block. */
    uint32_t window_count;
};

static uint32_t emit_mad(struct wg_ptx_code *out, uint32_t a, uint64_t factor, uint32_t b)
{
    uint32_t bits = out->registers[a].bits, result = wg_ptx_new_bits(out, bits);
    wg_ptx_emit(out, "mad.lo.u%u #%u, #%u, %" PRIu64 ", #%u;", bits, result, a, factor, b);
    return result;
}

static uint32_t emit_new_offset(const struct mapping *mapping, uint32_t offset,
                                uint32_t window_bytes)
{
    const struct wg_array_move *move = mapping->move;
    struct wg_ptx_code *out = mapping->out;
    if (window_bytes == move->record_bytes)
        return wg_emit_exact_scaling(out, offset, move->record_bytes, move->record_step);
    struct wg_division record = wg_emit_division(out, offset, move->record_bytes);
    uint32_t within = record.remainder;
    if (move->field_bytes < move->record_bytes && window_bytes % move->field_bytes == 0) {
        within = wg_emit_exact_scaling(out, within, move->field_bytes, move->field_step);
    } else if (move->field_bytes < move->record_bytes) {
        struct wg_division field = wg_emit_division(out, within, move->field_bytes);
        within = emit_mad(out, field.quotient, move->field_step, field.remainder);
    }
    return emit_mad(out, record.quotient, move->record_step, within);
}

static uint32_t map_window(struct mapping *mapping, uint32_t address, struct window window)
{
    for (uint32_t i = 0; i < mapping->window_count; i++) {
        const struct window *known = &mapping->windows[i];
        if (known->value == window.value && known->offset == window.offset &&
            known->bytes == window.bytes)
            return known->mapped;
    }
    struct wg_ptx_code *out = mapping->out;
    uint32_t apart = wg_ptx_new_bits(out, 64), offset = wg_ptx_new_bits(out, mapping->bits);
    wg_ptx_emit(out, "sub.s64 #%u, #%u, #%u; add.s64 #%u, #%u, %" PRId64 "; cvt.u%u.u64 #%u, #%u;",
                apart, address, mapping->base, apart, apart, window.offset, mapping->bits, offset,
                apart);
    offset = emit_new_offset(mapping, offset, window.bytes);
    window.mapped = wg_ptx_new_bits(out, 64);
    wg_ptx_emit(out, "cvt.u64.u%u #%u, #%u; add.s64 #%u, #%u, #%u;", mapping->bits, window.mapped,
                offset, window.mapped, window.mapped, mapping->base);
    if (mapping->window_count < MAX_WINDOWS)
        mapping->windows[mapping->window_count++] = window;
    return window.mapped;
}

/* The new address of what lies `shift` bytes into an access. */
static struct wg_ptx_term map_address(struct mapping *mapping, uint32_t at,
                                      const struct wg_global_access *access, uint32_t shift)
{
    const struct wg_array_move *move = mapping->move;
    struct wg_ptx_term term = *access->decoded.address;
    struct wg_congruence known = wg_ptx_congruence_of(&mapping->congruences, access->address);
    /* An access is aligned to its size; and a window holds whole fields, or lies within one. */
    uint64_t aligned = wg_gcd(wg_gcd(access->decoded.bytes, move->array.begin), move->record_bytes);
    if (known.modulus < aligned)
        known = (struct wg_congruence){(uint32_t)aligned, 0};
    if (known.modulus % move->field_bytes)
        known.modulus = (uint32_t)wg_gcd(known.modulus, move->field_bytes);
    uint32_t phase = (known.residue + shift) % known.modulus;
    struct window window = {wg_ptx_reaching(&mapping->flow->ssa, at, access->decoded.address),
                            (int64_t)((uint64_t)term.value + shift - phase), known.modulus, 0};
    term.id = map_window(mapping, term.id, window);
    term.value =
        (int64_t)(phase / move->field_bytes * move->field_step + phase % move->field_bytes);
    if (term.value > INT32_MAX) {
        uint32_t far = wg_ptx_new_bits(mapping->out, 64);
        wg_ptx_emit(mapping->out, "add.s64 #%u, #%u, %" PRId64 ";", far, term.id, term.value);
        term.id = far;
        term.value = 0;
    }
    return term;
}

/* A vector that spans several fields becomes one access for each element. */
static void emit_elements(struct mapping *mapping, uint32_t at,
                          const struct wg_global_access *access)
{
    struct wg_ptx_code *out = mapping->out;
    const struct wg_ptx_statement *statement = &mapping->flow->code->statements[at];
    const struct wg_ptx_access *decoded = &access->decoded;
    const char *space = decoded->space != WG_PTX_GLOBAL ? ""
                        : wg_ptx_has(statement, "nc")   ? ".global.nc"
                                                        : ".global";
    uint32_t count = decoded->bytes / decoded->element_bytes;
    struct wg_ptx_term addresses[8];
    for (uint32_t i = 0; i < count; i++)
        addresses[i] = map_address(mapping, at, access, i * decoded->element_bytes);
    for (uint32_t i = 0; i < count; i++) {
        const char *datum = wg_ptx_term_text(out, &statement->terms[decoded->writes + i]);
        const char *guard = wg_ptx_guard_text(out, statement), *type = wg_ptx_type(statement);
        if (decoded->writes)
            wg_ptx_emit(out, "%sst%s.%s [#%u+%" PRId64 "], %s;", guard, space, type,
                        addresses[i].id, addresses[i].value, datum);
        else if (strcmp(datum, "_") != 0)
            wg_ptx_emit(out, "%sld%s.%s %s, [#%u+%" PRId64 "];", guard, space, type, datum,
                        addresses[i].id, addresses[i].value);
    }
}

static bool stays_whole(const struct wg_array_move *move, uint32_t bytes)
{
    uint64_t steps = move->field_bytes | move->record_step | move->field_step;
    return (steps | move->lead_bytes) % bytes == 0;
}

static struct wg_error *check_access(const struct wg_array_move *move,
                                     const struct wg_ptx_statement *statement,
                                     const struct wg_global_access *access)
{
    const struct wg_ptx_access *decoded = &access->decoded;
    if (!wg_ptx_is_from_pointers(access->origin) || access->origin.pointers & ~move->pointers)
        return wg_error_create("one access reaches both this array and another");
    if (!decoded->bytes || decoded->address->kind != WG_PTX_REGISTER)
        return wg_error_create("the array is accessed by %s", statement->text);
    uint32_t elements = decoded->bytes / decoded->element_bytes;
    bool splits = decoded->plain && elements <= 8 && statement->term_count > elements;
    if (!stays_whole(move, splits ? decoded->element_bytes : decoded->bytes))
        return wg_error_create("an access of %u bytes would span fields or be misaligned",
                               decoded->bytes);
    return NULL;
}

static void emit_base(struct mapping *mapping, const struct wg_target_pointer *anchor)
{
    struct wg_ptx_code *out = mapping->out;
    const struct wg_ptx_parameter *parameter = out->parameters;
    while (parameter->offset + parameter->bytes <= anchor->offset)
        parameter++;
    mapping->base = wg_ptx_new_bits(out, 64);
    wg_ptx_emit(out, "^%u: ld.param.u64 #%u, [%s+%u]; add.s64 #%u, #%u, %" PRId64 ";",
                wg_ptx_new_label(out), mapping->base, parameter->name,
                anchor->offset - parameter->offset, mapping->base, mapping->base,
                (int64_t)(mapping->move->array.begin - anchor->value));
}

static void rewrite(struct mapping *mapping, const struct wg_global_access **accesses)
{
    const struct wg_ptx_code *code = mapping->flow->code;
    for (uint32_t at = 0; at < code->count; at++) {
        const struct wg_ptx_statement *statement = &code->statements[at];
        const struct wg_global_access *access = accesses[at];
        if (statement->kind == WG_PTX_LABEL)
            mapping->window_count = 0;
        if (!access || !(access->origin.pointers & mapping->move->pointers)) {
            wg_ptx_append(mapping->out, statement);
        } else if (stays_whole(mapping->move, access->decoded.bytes)) {
            struct wg_ptx_term address = map_address(mapping, at, access, 0);
            wg_ptx_append_editable(mapping->out,
                                   statement)[access->decoded.address - statement->terms] = address;
        } else {
            emit_elements(mapping, at, access);
        }
    }
}

struct wg_error *wg_map_addresses(struct wg_candidate *candidate, const struct wg_array_move *move,
                                  const struct wg_target_pointer *anchor)
{
    const struct wg_target *target = candidate->target;
    bool only_shifts = move->record_step == move->record_bytes && !move->field_step;
    if (only_shifts && !target->code)
        return NULL;
    struct wg_ptx_flow *flow;
    WG_TRY(wg_candidate_flow(candidate, &flow));
    WG_CLEANUP(wg_arena_clear) struct wg_arena *arena = NULL;
    struct wg_ptx_values values;
    wg_candidate_values(candidate, flow, &arena, &values);
    const struct wg_global_access **accesses = wg_global_accesses(flow, &values);
    bool any = false, splits = false;
    for (uint32_t at = 0; at < flow->code->count; at++) {
        if (accesses[at] && accesses[at]->origin.pointers & move->pointers) {
            WG_TRY(check_access(move, &flow->code->statements[at], accesses[at]));
            splits |= !stays_whole(move, accesses[at]->decoded.bytes);
            any = true;
        }
    }
    if (!any)
        return wg_error_create("the kernel does not reach the array through that argument");
    if (only_shifts && !splits)
        return NULL;
    int64_t *offsets = wg_arena_allocate(&arena, flow->code->parameter_bytes / 8 + 1, 8);
    for (uint32_t i = 0; i < target->pointer_count; i++)
        offsets[target->pointers[i].offset / 8] =
            (int64_t)(target->pointers[i].value - move->array.begin);
    struct mapping mapping = {.flow = flow, .move = move, .out = wg_candidate_rewrite(candidate)};
    mapping.bits = (move->moved_bytes | (move->array.end - move->array.begin)) >> 32 ? 64 : 32;
    wg_ptx_congruences_build(&values, (uint32_t)move->record_bytes, offsets, &mapping.congruences);
    emit_base(&mapping, anchor);
    rewrite(&mapping, accesses);
    return NULL;
}
