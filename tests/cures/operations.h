/* The interpreter's arithmetic. */
#pragma once

#include "isa/ptx/opcodes.h"

struct operation {
    int kind; /* 0 for none. */
    int comparison;
    uint32_t bits, result_bits;
    char type, result_type; /* 's', 'u', 'b', 'f' or 'p'. */
    bool high;
};

struct wg_error *operation_decode(const struct wg_ptx_statement *statement,
                                  struct operation *operation);
uint64_t operation_apply(const struct operation *operation, const uint64_t operands[3]);
