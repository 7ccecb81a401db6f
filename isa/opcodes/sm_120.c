/* The opcodes that Blackwell for desktops, sm_120 and sm_121, adds or changes. */
#include "isa/opcodes/table.h"

/* clang-format off */
const struct wg_opcode wg_opcodes_sm_120[WG_OPCODES] = {
    [0x035] = WG_ALU(IADD, INTEGER, 2),           [0x049] = WG_OP(UVIADD, OTHER),
    [0x04a] = WG_OP(UVIMNMX, OTHER),              [0x04d] = WG_OP(UIABS, OTHER),
    [0x04e] = WG_OP(UI2I, OTHER),                 [0x04f] = WG_OP(UI2IP, OTHER),
    [0x050] = WG_OP(UFMNMX, OTHER),               [0x051] = WG_OP(UFSEL, OTHER),
    [0x052] = WG_OP(UFSET, OTHER),                [0x053] = WG_OP(UFSETP, OTHER),
    [0x054] = WG_OP(UFADD, OTHER),                [0x055] = WG_OP(UFFMA, OTHER),
    [0x056] = WG_OP(UFMUL, OTHER),                [0x059] = WG_OP(UF2IP, OTHER),
    [0x05a] = WG_OP(UI2F, OTHER),                 [0x05b] = WG_OP(UF2F, OTHER),
    [0x05c] = WG_OP(UF2I, OTHER),                 [0x05d] = WG_OP(UFRND, OTHER),
    [0x05e] = WG_OP(UI2FP, OTHER),                [0x07f] = WG_OP(OMMA, TENSOR),
    [0x085] = WG_OP(UIMNMX, OTHER),               [0x0a6] = WG_OP(UIMAD, OTHER),
    [0x0cb] = WG_OP(CS2UR, OTHER),
};
/* clang-format on */
