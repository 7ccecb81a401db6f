/* Tells the instructions that use memory from their machine code. */
#pragma once

#include "base/trace.h"

struct wg_memory_operation {
    uint16_t first_opcode, last_opcode;
    enum wg_space space; /* WG_SPACE_NONE if the address is generic. */
    enum wg_access access;
};

/* What the instruction at `offset` of some code does to memory; NULL if nothing. */
const struct wg_memory_operation *wg_memory_operation_at(const unsigned char *code,
                                                         size_t code_bytes, uint64_t offset);
