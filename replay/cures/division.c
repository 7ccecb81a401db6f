#include "replay/cures/division.h"

#include <inttypes.h>

/* The assembler turns this into shifts or a multiplication. */
struct wg_division wg_emit_division(struct wg_ptx_code *out, uint32_t dividend, uint64_t divisor)
{
    uint32_t bits = out->registers[dividend].bits;
    struct wg_division result = {wg_ptx_new_bits(out, bits), wg_ptx_new_bits(out, bits)};
    if (divisor & (divisor - 1)) {
        wg_ptx_emit(out, "div.u%u #%u, #%u, %" PRIu64 ";", bits, result.quotient, dividend,
                    divisor);
        wg_ptx_emit(out, "mad.lo.s%u #%u, #%u, -%" PRIu64 ", #%u;", bits, result.remainder,
                    result.quotient, divisor, dividend);
    } else {
        wg_ptx_emit(out, "shr.u%u #%u, #%u, %d; and.b%u #%u, #%u, %" PRIu64 ";", bits,
                    result.quotient, dividend, __builtin_ctzll(divisor), bits, result.remainder,
                    dividend, divisor - 1);
    }
    return result;
}

/* An odd number has an inverse modulo 2^64. Each of Newton's steps doubles the right bits. */
static uint64_t inverse_of(uint64_t odd)
{
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

uint32_t wg_emit_exact_scaling(struct wg_ptx_code *out, uint32_t dividend, uint64_t divisor,
                               uint64_t factor)
{
    uint32_t bits = out->registers[dividend].bits;
    uint32_t shifted = wg_ptx_new_bits(out, bits), result = wg_ptx_new_bits(out, bits);
    int twos = __builtin_ctzll(divisor), shared_twos = __builtin_ctzll(divisor | factor);
    uint64_t multiplier = inverse_of(divisor >> twos) * (factor >> shared_twos);
    wg_ptx_emit(out, "shr.u%u #%u, #%u, %d; mul.lo.u%u #%u, #%u, %" PRIu64 ";", bits, shifted,
                dividend, twos - shared_twos, bits, result, shifted,
                bits == 32 ? (uint32_t)multiplier : multiplier);
    return result;
}
