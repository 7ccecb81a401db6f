#include "replay/cures/reach.h"

#include <inttypes.h>

/* The variable has a row for each SM, so that the atomics do not queue on one address. A row holds
 * two maxima for each pointer: of the address's complement, and of its end. */
enum { ROWS = 128, PAIR_BYTES = 16 };

/* Those whose accesses can all be watched, if they share an allocation or a layout is planned. */
static uint64_t watched_pointers(const struct wg_target *target)
{
    const struct wg_ptx_provenance *provenance = &target->flow->provenance;
    uint64_t watched = 0;
    for (uint32_t i = 0; i < target->pointer_count; i++)
        for (uint32_t j = 0; j < target->pointer_count; j++)
            if ((i != j || target->launch.plan->layout_count) &&
                wg_ranges_overlap(target->pointers[i].allocation, target->pointers[j].allocation))
                watched |= WG_BIT(i);
    for (size_t at = 0; at < target->code->count; at++) {
        const struct wg_ptx_statement *statement = &target->code->statements[at];
        struct wg_ptx_access access;
        if (wg_ptx_decode_access(statement, &access) &&
            (!access.bytes || access.address->kind != WG_PTX_REGISTER))
            watched &= ~wg_ptx_access_origin(provenance, statement, &access).pointers;
    }
    return watched & ~provenance->escaped;
}

struct extremes {
    uint32_t least, greatest; /* Registers. */
};

static void note_access(struct wg_ptx_code *out, const struct wg_ptx_statement *statement,
                        const struct wg_ptx_access *access, struct extremes extremes)
{
    const char *guard = wg_ptx_guard_text(out, statement);
    uint32_t address = wg_ptx_new_register(out, ".b64");
    wg_ptx_emit(out, "add.s64 #%u, #%u, %" PRId64 "; %smin.u64 #%u, #%u, #%u;", address,
                access->address->id, access->address->value, guard, extremes.least, extremes.least,
                address);
    wg_ptx_emit(out, "add.s64 #%u, #%u, %u; %smax.u64 #%u, #%u, #%u;", address, address,
                access->bytes, guard, extremes.greatest, extremes.greatest, address);
}

static void publish(struct wg_ptx_code *out, const struct wg_target *target, uint64_t watched,
                    const struct extremes *extremes)
{
    uint32_t sm = wg_ptx_new_register(out, ".b32"), row = wg_ptx_new_register(out, ".b64");
    wg_ptx_emit(out, "mov.u32 #%u, %%smid; and.b32 #%u, #%u, %d;", sm, sm, sm, ROWS - 1);
    wg_ptx_emit(out, "mov.u64 #%u, " WG_REACH_VARIABLE "; mad.wide.u32 #%u, #%u, %u, #%u;", row,
                row, sm, target->pointer_count * PAIR_BYTES, row);
    for (uint32_t i = 0; i < target->pointer_count; i++) {
        if (!(watched & WG_BIT(i)))
            continue;
        uint32_t least = extremes[i].least;
        wg_ptx_emit(out, "not.b64 #%u, #%u; red.global.max.u64 [#%u+%u], #%u;", least, least, row,
                    i * PAIR_BYTES, least);
        wg_ptx_emit(out, "red.global.max.u64 [#%u+%u], #%u;", row, i * PAIR_BYTES + 8,
                    extremes[i].greatest);
    }
    wg_ptx_emit(out, "ret;");
}

static void instrument(struct wg_ptx_code *out, const struct wg_target *target, uint64_t watched)
{
    struct extremes extremes[WG_PTX_MAX_POINTERS];
    uint32_t end = wg_ptx_new_label(out);
    wg_ptx_emit(out, "^%u:", wg_ptx_new_label(out));
    for (uint32_t i = 0; i < target->pointer_count; i++) {
        extremes[i].least = wg_ptx_new_register(out, ".b64");
        extremes[i].greatest = wg_ptx_new_register(out, ".b64");
        wg_ptx_emit(out, "mov.b64 #%u, -1; mov.b64 #%u, 0;", extremes[i].least,
                    extremes[i].greatest);
    }
    for (size_t at = 0; at < target->code->count; at++) {
        const struct wg_ptx_statement *statement = &target->code->statements[at];
        struct wg_ptx_access access;
        uint64_t pointers = 0;
        if (wg_ptx_decode_access(statement, &access))
            pointers = wg_ptx_access_origin(&target->flow->provenance, statement, &access).pointers;
        for (uint32_t i = 0; i < target->pointer_count; i++)
            if (pointers & watched & WG_BIT(i))
                note_access(out, statement, &access, extremes[i]);
        if (wg_ptx_is(statement, "ret") || wg_ptx_is(statement, "exit"))
            wg_ptx_emit(out, "%sbra ^%u;", wg_ptx_guard_text(out, statement), end);
        else
            wg_ptx_append(out, statement);
    }
    wg_ptx_emit(out, "^%u:", end);
    publish(out, target, watched, extremes);
}

char *wg_reach_module(const struct wg_target *target)
{
    uint64_t watched = target->code ? watched_pointers(target) : 0;
    if (!watched)
        return NULL;
    struct wg_ptx_code *out = wg_ptx_code_derive(target->code);
    WG_AUTO_FREE char *variable = wg_format(
        ".visible .global .align 8 .b8 " WG_REACH_VARIABLE "[%zu];", wg_reach_bytes(target));
    out->variables = variable;
    /* The copy needs more registers, and must still fit the launch's block. */
    out->bounds.min_blocks = out->bounds.max_registers = 0;
    for (unsigned axis = 0; axis < 3 && !out->bounds.required_block[0]; axis++)
        out->bounds.max_block[axis] = target->launch.block[axis];
    instrument(out, target, watched);
    char *text = wg_ptx_code_print(out);
    wg_ptx_code_destroy(out);
    return text;
}

size_t wg_reach_bytes(const struct wg_target *target)
{
    return (size_t)ROWS * target->pointer_count * PAIR_BYTES;
}

void wg_reach_learn(struct wg_target *target, const uint64_t *contents)
{
    uint64_t watched = watched_pointers(target);
    for (uint32_t i = 0; i < target->pointer_count; i++) {
        struct wg_target_pointer *pointer = &target->pointers[i];
        struct wg_address_range reach = {UINT64_MAX, 0};
        for (size_t row = 0; row < ROWS; row++) {
            const uint64_t *pair = contents + 2 * (row * target->pointer_count + i);
            reach.begin = ~pair[0] < reach.begin ? ~pair[0] : reach.begin;
            reach.end = pair[1] > reach.end ? pair[1] : reach.end;
        }
        /* An access that chooses among pointers counts for all of them, so it may lie outside. */
        if (reach.begin < pointer->allocation.begin)
            reach.begin = pointer->allocation.begin;
        if (reach.end > pointer->allocation.end)
            reach.end = pointer->allocation.end;
        if (watched & WG_BIT(i)) {
            pointer->reach = reach.begin < reach.end ? reach : (struct wg_address_range){0};
            pointer->measured = true;
        }
    }
}
