/* The opcodes that Ampere and Ada, sm_80 to sm_89, add or change. */
#include "isa/opcodes/table.h"

/* clang-format off */
const struct wg_opcode wg_opcodes_sm_80[WG_OPCODES] = {
    [0x035] = WG_OP(HFMA2, FP32),                 [0x03f] = WG_OP(DMMA, TENSOR),
    [0x040] = WG_OP(HMNMX2, FP32),                [0x043] = WG_OP(F2IP, INTEGER),
    [0x045] = WG_OP(I2FP, INTEGER),               [0x07a] = WG_OP(QMMA, TENSOR),
    [0x0ba] = WG_OP(UF2FP, UNIFORM),              [0x161] = WG_OP(TEX, TEXTURE),
    [0x162] = WG_OP(TEX, TEXTURE),                [0x164] = WG_OP(TLD4, TEXTURE),
    [0x165] = WG_OP(TLD4, TEXTURE),               [0x167] = WG_OP(TLD, TEXTURE),
    [0x168] = WG_OP(TLD, TEXTURE),                [0x16a] = WG_OP(TMML, TEXTURE),
    [0x16b] = WG_OP(TMML, TEXTURE),               [0x16d] = WG_OP(TXD, TEXTURE),
    [0x16e] = WG_OP(TXD, TEXTURE),                [0x170] = WG_OP(TXQ, OTHER),
    [0x171] = WG_OP(TXQ, OTHER),                  [0x173] = WG_OP(FOOTPRINT, OTHER),
    [0x1af] = WG_OP(LDGDEPBAR, OTHER),            [0x1b0] = WG_OP(ARRIVES, OTHER),
    [0x1b3] = WG_OP(SUQUERY, OTHER),              [0x1c4] = WG_OP(REDUX, OTHER),

    [0x1ae] = WG_MEMORY(LDGSTS, GLOBAL, ASYNC, SIZE),
};
/* clang-format on */
