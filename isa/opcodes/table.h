/* The opcode tables, one file for each family of architectures. Each lists what differs from the
 * family before it. They were read off nvdisasm, and tests/isa compares them with it. */
#pragma once

#include "isa/sass.h"

/* The low nine bits name the operation; the next three only say where its operands come from. */
enum { WG_OPCODES = 512 };

/* How a memory instruction encodes the bytes that each lane moves. */
enum wg_width_field {
    WG_WIDTH_NONE, /* It is no memory instruction. */
    WG_WIDTH_SIZE,
    WG_WIDTH_COPY_SIZE,
    WG_WIDTH_256_BITS,
    WG_WIDTH_MATRICES,
    WG_WIDTH_ANY_TYPE, /* Of an atomic before sm_90, where integers and floats share an opcode. */
    WG_WIDTH_SHARED_TYPE,
    WG_WIDTH_INTEGER_TYPE,
    WG_WIDTH_FLOAT_TYPE,
};

struct wg_opcode {
    char name[15];         /* Empty in a row that is not filled in. */
    uint8_t unit;          /* A wg_unit. */
    uint8_t operands;      /* Of the arithmetic that can keep the register file busy. */
    uint8_t space, access; /* A wg_space and a wg_access. */
    uint8_t width_field;
};

/* clang-format off */
#define WG_OP(mnemonic, class) {.name = #mnemonic, .unit = WG_UNIT_##class}
#define WG_ALU(mnemonic, class, count) {.name = #mnemonic, .unit = WG_UNIT_##class, .operands = (count)}
#define WG_MEMORY(mnemonic, where, kind, width)                                                    \
    {.name = #mnemonic,                                                                            \
     .unit = WG_SPACE_##where == WG_SPACE_SHARED ? WG_UNIT_SHARED : WG_UNIT_MEMORY,                \
     .space = WG_SPACE_##where, .access = WG_ACCESS_##kind, .width_field = WG_WIDTH_##width}
/* clang-format on */

extern const struct wg_opcode wg_opcodes_sm_75[WG_OPCODES], wg_opcodes_sm_80[WG_OPCODES],
    wg_opcodes_sm_90[WG_OPCODES], wg_opcodes_sm_100[WG_OPCODES], wg_opcodes_sm_120[WG_OPCODES];

/* Never NULL: an opcode or an architecture that no table has gets a row of WG_UNIT_UNKNOWN. */
const struct wg_opcode *wg_opcode_find(unsigned opcode, uint32_t architecture);
