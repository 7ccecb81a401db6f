/* The opcodes that Hopper, sm_90, adds or changes. */
#include "isa/opcodes/table.h"

/* clang-format off */
const struct wg_opcode wg_opcodes_sm_90[WG_OPCODES] = {
    [0x00f] = WG_OP(VIMNMX3, INTEGER),            [0x02d] = WG_OP(PREEXIT, OTHER),
    [0x02e] = WG_OP(ACQBULK, OTHER),              [0x02f] = WG_OP(ELECT, OTHER),
    [0x036] = WG_OP(VIADD, MULTIPLY),             [0x046] = WG_OP(VIADDMNMX, INTEGER),
    [0x047] = WG_OP(VHMNMX, OTHER),               [0x048] = WG_OP(VIMNMX, INTEGER),
    [0x0ca] = WG_OP(R2UR, OTHER),                 [0x11b] = WG_OP(ENDCOLLECTIVE, OTHER),
    [0x15e] = WG_OP(WARPGROUPSET, OTHER),         [0x1a7] = WG_OP(SYNCS, OTHER),
    [0x1b1] = WG_OP(SYNCS, OTHER),                [0x1b2] = WG_OP(SYNCS, OTHER),
    [0x1b4] = WG_OP(UTMALDG, BULK),               [0x1b5] = WG_OP(UTMASTG, BULK),
    [0x1b6] = WG_OP(UTMAREDG, BULK),              [0x1b7] = WG_OP(UTMACMDFLUSH, OTHER),
    [0x1b8] = WG_OP(UTMAPF, BULK),                [0x1b9] = WG_OP(UTMACCTL, OTHER),
    [0x1ba] = WG_OP(UBLKCP, BULK),                [0x1bb] = WG_OP(UBLKRED, BULK),
    [0x1bc] = WG_OP(UBLKPF, BULK),                [0x1c5] = WG_OP(WARPGROUP, OTHER),
    [0x1c6] = WG_OP(FENCE, OTHER),                [0x1c7] = WG_OP(UCGABAR, OTHER),
    [0x1c8] = WG_OP(USETMAXREG, OTHER),           [0x1c9] = WG_OP(USETSHMSZ, OTHER),
    [0x1ce] = WG_OP(ULEPC, OTHER),                [0x1f0] = WG_OP(HGMMA, TENSOR),
    [0x1f1] = WG_OP(IGMMA, TENSOR),               [0x1f2] = WG_OP(BGMMA, TENSOR),
    [0x1f3] = WG_OP(QGMMA, TENSOR),

    [0x044] = WG_MEMORY(STSM, SHARED, STORE, MATRICES),
    [0x18a] = WG_MEMORY(ATOM, NONE, ATOMIC, INTEGER_TYPE),
    [0x18b] = WG_MEMORY(ATOM, NONE, ATOMIC, INTEGER_TYPE),
    [0x18c] = WG_MEMORY(ATOMS, SHARED, ATOMIC, INTEGER_TYPE),
    [0x18d] = WG_MEMORY(ATOMS, SHARED, ATOMIC, INTEGER_TYPE),
    [0x18e] = WG_MEMORY(REDG, GLOBAL, ATOMIC, INTEGER_TYPE),
    [0x1a2] = WG_MEMORY(ATOM, NONE, ATOMIC, FLOAT_TYPE),
    [0x1a3] = WG_MEMORY(ATOMG, GLOBAL, ATOMIC, FLOAT_TYPE),
    [0x1a6] = WG_MEMORY(REDG, GLOBAL, ATOMIC, FLOAT_TYPE),
    [0x1a8] = WG_MEMORY(ATOMG, GLOBAL, ATOMIC, INTEGER_TYPE),
    [0x1a9] = WG_MEMORY(ATOMG, GLOBAL, ATOMIC, INTEGER_TYPE),
    [0x1bd] = WG_MEMORY(STAS, SHARED, STORE, SIZE),
    [0x1be] = WG_MEMORY(REDAS, SHARED, ATOMIC, INTEGER_TYPE),
};
/* clang-format on */
