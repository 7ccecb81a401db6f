/* The opcodes that Blackwell for data centres, sm_100 to sm_110, adds or changes. */
#include "isa/opcodes/table.h"

/* clang-format off */
const struct wg_opcode wg_opcodes_sm_100[WG_OPCODES] = {
    [0x049] = WG_ALU(FFMA2, FP32, 3),             [0x04a] = WG_ALU(FMUL2, FP32, 2),
    [0x04b] = WG_ALU(FADD2, FP32, 2),             [0x04c] = WG_OP(UVIRTCOUNT, OTHER),
    [0x076] = WG_OP(FMNMX3, INTEGER),             [0x077] = WG_OP(ACQSHMINIT, OTHER),
    [0x07b] = WG_OP(QFMA4, OTHER),                [0x07c] = WG_OP(QMUL4, OTHER),
    [0x07d] = WG_OP(QADD4, OTHER),                [0x0cc] = WG_OP(CREDUX, OTHER),
    [0x13f] = WG_OP(CCTL, OTHER),                 [0x140] = WG_OP(CCTL, OTHER),
    [0x1ac] = WG_OP(LDCU, CONSTANT),              [0x1ca] = WG_OP(UGETNEXTWORKID, OTHER),
    [0x1cb] = WG_OP(UMEMSETS, OTHER),             [0x1e3] = WG_OP(UTCATOMSWS, OTHER),
    [0x1e6] = WG_OP(UTCSHIFT, TENSOR),            [0x1e7] = WG_OP(UTCCP, TENSOR),
    [0x1e9] = WG_OP(UTCBAR, OTHER),               [0x1ea] = WG_OP(UTCHMMA, TENSOR),
    [0x1ed] = WG_OP(STTM, TENSOR),                [0x1ee] = WG_OP(LDTM, TENSOR),

    [0x17e] = WG_MEMORY(LDG, GLOBAL, LOAD, 256_BITS),
    [0x17f] = WG_MEMORY(STG, GLOBAL, STORE, 256_BITS),
    [0x1ae] = WG_MEMORY(LDGSTS, GLOBAL, ASYNC, COPY_SIZE),
};
/* clang-format on */
