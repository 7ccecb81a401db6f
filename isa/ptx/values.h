/* Integer values and addresses as polynomials over thread indices, parameters, and values that are
 * not followed further: phis, loads, quotients and the like. As C does for signed indices, it
 * assumes that the arithmetic does not overflow. */
#pragma once

#include "isa/ptx/opcodes.h"
#include "isa/ptx/polynomial.h"
#include "isa/ptx/ssa.h"

#define WG_PTX_INDEX_ATOM(index, axis) (1u + 3u * (index) + (axis))
#define WG_PTX_BLOCK_ATOM 15u /* The address of the parameter block. */
#define WG_PTX_PARAMETER_ATOM(offset) (16u + (offset))
#define WG_PTX_VALUE_ATOM(value) (16u + WG_PTX_MAX_PARAMETER_BYTES + (value))

/* One launch's numbers, to stand in for their atoms. */
struct wg_ptx_launch {
    const uint8_t *arguments; /* As long as the code's parameter block. */
    const bool *is_pointer;   /* For each 8 bytes of it. Pointers stay atoms. */
    uint32_t grid[3], block[3];
};

struct wg_ptx_values {
    const struct wg_ptx_ssa *ssa;
    const struct wg_ptx_launch *launch;
    const struct wg_polynomial **of; /* By value. */
    bool *followed;                  /* By statement: its result is a polynomial of its operands. */
    struct wg_arena **arena;
};

/* `launch` may be NULL. The result lives in `arena`, and goes on allocating from it. */
void wg_ptx_values_build(const struct wg_ptx_ssa *ssa, const struct wg_ptx_launch *launch,
                         struct wg_arena **arena, struct wg_ptx_values *values);

/* What a term reads, with its offset. NULL for a float, a variable or an unset register. */
const struct wg_polynomial *wg_ptx_term_value(const struct wg_ptx_values *values,
                                              uint32_t statement, const struct wg_ptx_term *term);

/* Where a term that a load writes comes from in the parameter block. False for any other term. */
bool wg_ptx_parameter_offset(const struct wg_ptx_values *values, uint32_t statement,
                             const struct wg_ptx_term *term, uint32_t *offset);

/* Whether no atom of the polynomial changes within the loop. */
bool wg_ptx_is_invariant(const struct wg_ptx_values *values, uint32_t loop,
                         const struct wg_polynomial *polynomial);

/* By how much the polynomial grows in each pass of the loop; NULL unless that is invariant. */
const struct wg_polynomial *wg_ptx_loop_step(const struct wg_ptx_values *values, uint32_t loop,
                                             const struct wg_polynomial *polynomial);

/* The polynomial's value in the loop's first pass, if the loop has one way in; or NULL. */
const struct wg_polynomial *wg_ptx_loop_start(const struct wg_ptx_values *values, uint32_t loop,
                                              const struct wg_polynomial *polynomial);
