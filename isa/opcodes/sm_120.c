/* The opcodes that Blackwell for desktops, sm_120 and sm_121, adds or changes. */
#include "isa/opcodes/table.h"

/* clang-format off */
const struct wg_opcode wg_opcodes_sm_120[WG_OPCODES] = {
    [0x035] = WG_ALU(IADD, INTEGER, 2),           [0x049] = WG_OP(UVIADD, UNIFORM),
    [0x04a] = WG_OP(UVIMNMX, UNIFORM),            [0x04d] = WG_OP(UIABS, UNIFORM),
    [0x04e] = WG_OP(UI2I, UNIFORM),               [0x04f] = WG_OP(UI2IP, UNIFORM),
    [0x050] = WG_OP(UFMNMX, UNIFORM),             [0x051] = WG_OP(UFSEL, UNIFORM),
    [0x052] = WG_OP(UFSET, UNIFORM),              [0x053] = WG_OP(UFSETP, UNIFORM),
    [0x054] = WG_OP(UFADD, UNIFORM),              [0x055] = WG_OP(UFFMA, UNIFORM),
    [0x056] = WG_OP(UFMUL, UNIFORM),              [0x059] = WG_OP(UF2IP, UNIFORM),
    [0x05a] = WG_OP(UI2F, UNIFORM),               [0x05b] = WG_OP(UF2F, UNIFORM),
    [0x05c] = WG_OP(UF2I, UNIFORM),               [0x05d] = WG_OP(UFRND, UNIFORM),
    [0x05e] = WG_OP(UI2FP, UNIFORM),              [0x07f] = WG_OP(OMMA, TENSOR),
    [0x085] = WG_OP(UIMNMX, UNIFORM),             [0x0a6] = WG_OP(UIMAD, UNIFORM),
    [0x0cb] = WG_OP(CS2UR, OTHER),
};
/* clang-format on */
