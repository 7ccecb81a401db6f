/* The global accesses of a kernel, each with its origin and its address as a polynomial. */
#pragma once

#include "replay/cures/target.h"

struct wg_global_access {
    struct wg_ptx_access decoded;
    struct wg_ptx_origin origin;
    const struct wg_polynomial *address; /* NULL if it is not known. */
};

/* By statement; NULL for one that cannot touch global memory. It lives in the arena of `values`. */
const struct wg_global_access **wg_global_accesses(const struct wg_ptx_flow *flow,
                                                   const struct wg_ptx_values *values);

/* Whether two accesses touch the same bytes, or may touch some of the same, at the same step. */
bool wg_accesses_coincide(const struct wg_global_access *a, const struct wg_global_access *b);
bool wg_accesses_may_overlap(const struct wg_target *target, const struct wg_global_access *a,
                             const struct wg_global_access *b);

/* The term that a plain, unguarded ld or st of one whole register reads or writes; or NULL. */
const struct wg_ptx_term *wg_scalar_datum(const struct wg_ptx_code *code,
                                          const struct wg_ptx_statement *statement,
                                          const struct wg_global_access *access);

/* Whether no access may be moved across the statement. */
static inline bool wg_is_memory_barrier(const struct wg_ptx_statement *statement)
{
    return statement->effects & (WG_PTX_ORDERS | WG_PTX_CALLS);
}
