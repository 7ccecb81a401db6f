#include "replay/cures/accesses.h"

const struct wg_global_access **wg_global_accesses(const struct wg_ptx_flow *flow,
                                                   const struct wg_ptx_values *values)
{
    const struct wg_global_access **accesses =
        wg_arena_allocate(values->arena, flow->code->count, sizeof(void *));
    for (uint32_t at = 0; at < flow->code->count; at++) {
        const struct wg_ptx_statement *statement = &flow->code->statements[at];
        struct wg_global_access access;
        if (!wg_ptx_decode_access(statement, &access.decoded))
            continue;
        access.origin = wg_ptx_access_origin(&flow->provenance, statement, &access.decoded);
        if (!wg_ptx_may_be_global(access.origin))
            continue;
        access.address = wg_ptx_term_value(values, at, access.decoded.address);
        accesses[at] = wg_arena_copy(values->arena, &access, 1, sizeof access);
    }
    return accesses;
}

bool wg_accesses_coincide(const struct wg_global_access *a, const struct wg_global_access *b)
{
    int64_t distance;
    return a->decoded.bytes == b->decoded.bytes &&
           wg_polynomial_distance(a->address, b->address, &distance) && distance == 0;
}

bool wg_accesses_may_overlap(const struct wg_target *target, const struct wg_global_access *a,
                             const struct wg_global_access *b)
{
    int64_t distance;
    if (a->decoded.bytes && b->decoded.bytes &&
        wg_polynomial_distance(a->address, b->address, &distance))
        return distance > -(int64_t)a->decoded.bytes && distance < b->decoded.bytes;
    return wg_target_may_alias(target, a->origin, b->origin);
}

const struct wg_ptx_term *wg_scalar_datum(const struct wg_ptx_code *code,
                                          const struct wg_ptx_statement *statement,
                                          const struct wg_global_access *access)
{
    const struct wg_ptx_access *decoded = &access->decoded;
    if (!decoded->plain || statement->term_count != 2 || decoded->bytes < 2 || decoded->bytes > 8 ||
        decoded->address->kind != WG_PTX_REGISTER)
        return NULL;
    const struct wg_ptx_term *datum = &statement->terms[decoded->writes];
    bool whole = datum->kind != WG_PTX_REGISTER ||
                 (!datum->text && code->registers[datum->id].bits == 8 * decoded->bytes);
    return whole && datum->kind != WG_PTX_SYMBOL && !datum->address ? datum : NULL;
}
