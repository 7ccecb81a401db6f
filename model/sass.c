#include "model/sass.h"

#include <string.h>

/* The low nine bits name the operation; the next three only say where its operands come from. */
enum {
    OPERATIONS = 512,
    IMAD_WIDE = 0x025,
    IMAD_HIGH = 0x027,
    DADD = 0x029,
    LD = 0x180,
    LDL = 0x183,
    LDS = 0x184,
    STL = 0x187,
    LDG = 0x181,
    ATOM_FLOAT = 0x1a2,
    ATOMG_FLOAT = 0x1a3,
    RED_FLOAT = 0x1a6
};

/* clang-format off */
static const uint8_t units[OPERATIONS] = {
    /* MOV P2R R2P SEL FSEL FMNMX FSET FSETP ISETP IADD3 LEA LOP3 IABS PRMT IMNMX SHF SGXT BMSK PLOP3 */
    [0x002] = WG_UNIT_INTEGER, [0x003] = WG_UNIT_INTEGER, [0x004] = WG_UNIT_INTEGER,
    [0x007] = WG_UNIT_INTEGER, [0x008] = WG_UNIT_INTEGER, [0x009] = WG_UNIT_INTEGER,
    [0x00a] = WG_UNIT_INTEGER, [0x00b] = WG_UNIT_INTEGER, [0x00c] = WG_UNIT_INTEGER,
    [0x010] = WG_UNIT_INTEGER, [0x011] = WG_UNIT_INTEGER, [0x012] = WG_UNIT_INTEGER,
    [0x013] = WG_UNIT_INTEGER, [0x016] = WG_UNIT_INTEGER, [0x017] = WG_UNIT_INTEGER,
    [0x019] = WG_UNIT_INTEGER, [0x01a] = WG_UNIT_INTEGER, [0x01b] = WG_UNIT_INTEGER,
    [0x01c] = WG_UNIT_INTEGER,
    /* F2FP I2FP VIADDMNMX VIMNMX */
    [0x03e] = WG_UNIT_INTEGER, [0x045] = WG_UNIT_INTEGER, [0x046] = WG_UNIT_INTEGER,
    [0x048] = WG_UNIT_INTEGER,
    /* IMAD, wide and high; IDP; VIADD */
    [0x024] = WG_UNIT_MULTIPLY, [0x025] = WG_UNIT_MULTIPLY, [0x026] = WG_UNIT_MULTIPLY,
    [0x027] = WG_UNIT_MULTIPLY, [0x036] = WG_UNIT_MULTIPLY,
    /* DMUL DADD DSETP DFMA */
    [0x028] = WG_UNIT_FP64, [0x029] = WG_UNIT_FP64, [0x02a] = WG_UNIT_FP64, [0x02b] = WG_UNIT_FP64,
    /* FLO BREV FCHK F2F F2I I2F FRND MUFU POPC, and the 64-bit conversions */
    [0x100] = WG_UNIT_SPECIAL, [0x101] = WG_UNIT_SPECIAL, [0x102] = WG_UNIT_SPECIAL,
    [0x104] = WG_UNIT_SPECIAL, [0x105] = WG_UNIT_SPECIAL, [0x106] = WG_UNIT_SPECIAL,
    [0x107] = WG_UNIT_SPECIAL, [0x108] = WG_UNIT_SPECIAL, [0x109] = WG_UNIT_SPECIAL,
    [0x110] = WG_UNIT_SPECIAL, [0x111] = WG_UNIT_SPECIAL, [0x112] = WG_UNIT_SPECIAL,
    [0x113] = WG_UNIT_SPECIAL,
    /* S2R LDC LDCU S2UR */
    [0x119] = WG_UNIT_CONSTANT, [0x182] = WG_UNIT_CONSTANT, [0x1ac] = WG_UNIT_CONSTANT,
    [0x1c3] = WG_UNIT_CONSTANT,
    /* LDSM STSM LDS STS SHFL ATOMS ATOMS.CAS */
    [0x03b] = WG_UNIT_SHARED, [0x044] = WG_UNIT_SHARED, [0x184] = WG_UNIT_SHARED,
    [0x188] = WG_UNIT_SHARED, [0x189] = WG_UNIT_SHARED, [0x18c] = WG_UNIT_SHARED,
    [0x18d] = WG_UNIT_SHARED,
    /* LD LDG LDL ST STG STL ATOM ATOM.CAS RED ATOMG ATOMG.CAS LDGSTS, and the floating atomics */
    [0x180] = WG_UNIT_MEMORY, [LDG] = WG_UNIT_MEMORY, [0x183] = WG_UNIT_MEMORY,
    [0x185] = WG_UNIT_MEMORY, [0x186] = WG_UNIT_MEMORY, [0x187] = WG_UNIT_MEMORY,
    [0x18a] = WG_UNIT_MEMORY, [0x18b] = WG_UNIT_MEMORY, [0x18e] = WG_UNIT_MEMORY,
    [0x1a8] = WG_UNIT_MEMORY, [0x1a9] = WG_UNIT_MEMORY, [0x1ae] = WG_UNIT_MEMORY,
    [ATOM_FLOAT] = WG_UNIT_MEMORY, [ATOMG_FLOAT] = WG_UNIT_MEMORY, [RED_FLOAT] = WG_UNIT_MEMORY,
    [0x11a] = WG_UNIT_ASYNC_WAIT, [0x11d] = WG_UNIT_BARRIER, [0x192] = WG_UNIT_FENCE,
    [0x146] = WG_UNIT_YIELD, [0x147] = WG_UNIT_BRANCH, [0x14d] = WG_UNIT_EXIT,
    [0x15d] = WG_UNIT_SLEEP,
    /* IMMA HMMA BMMA DMMA QMMA, and the warp-group forms */
    [0x037] = WG_UNIT_TENSOR, [0x03c] = WG_UNIT_TENSOR, [0x03d] = WG_UNIT_TENSOR,
    [0x03f] = WG_UNIT_TENSOR, [0x07a] = WG_UNIT_TENSOR, [0x1f0] = WG_UNIT_TENSOR,
    [0x1f1] = WG_UNIT_TENSOR, [0x1f2] = WG_UNIT_TENSOR, [0x1f3] = WG_UNIT_TENSOR,
    /* TEX TLD4 TLD, bound and bindless */
    [0x160] = WG_UNIT_TEXTURE, [0x161] = WG_UNIT_TEXTURE, [0x163] = WG_UNIT_TEXTURE,
    [0x164] = WG_UNIT_TEXTURE, [0x166] = WG_UNIT_TEXTURE, [0x167] = WG_UNIT_TEXTURE,
    /* UTMALDG UTMASTG UBLKCP */
    [0x1b4] = WG_UNIT_BULK, [0x1b5] = WG_UNIT_BULK, [0x1ba] = WG_UNIT_BULK,
};
/* clang-format on */

static uint64_t field(uint64_t word, unsigned lowest_bit, unsigned bits)
{
    return word >> lowest_bit & ((1ULL << bits) - 1);
}

/* The offset counts four-byte words. From sm_90 on, its low byte sits apart from the rest. */
static int64_t branch_jump(uint64_t low, uint32_t architecture)
{
    int64_t upper = (int64_t)low >> 34;
    return (architecture >= 90 ? upper * 256 + (int64_t)field(low, 16, 8) : upper) / 4;
}

/* Of the arithmetic that can keep the register file busy. */
static unsigned operand_count(uint64_t operation)
{
    /* clang-format off */
    static const uint8_t counts[OPERATIONS] = {
        /* SEL FSEL FMNMX FSETP ISETP LEA FMUL FADD DMUL DADD DSETP */
        [0x007] = 2, [0x008] = 2, [0x009] = 2, [0x00b] = 2, [0x00c] = 2, [0x011] = 2, [0x020] = 2,
        [0x021] = 2, [0x028] = 2, [DADD] = 2, [0x02a] = 2,
        /* IADD3 LOP3 PRMT SHF FFMA IMAD DFMA HFMA2 */
        [0x010] = 3, [0x012] = 3, [0x016] = 3, [0x019] = 3, [0x023] = 3, [0x024] = 3,
        [IMAD_WIDE] = 3, [IMAD_HIGH] = 3, [0x02b] = 3, [0x031] = 3,
    };
    /* clang-format on */
    return counts[operation];
}

/* Constants, the zero register, repeated registers and those kept for reuse need no read. */
static unsigned operand_words(uint64_t low, uint64_t high)
{
    enum { ZERO = 255, ALL_REGISTERS = 1 };
    uint64_t operation = low % OPERATIONS;
    unsigned count = operand_count(operation);
    bool has_no_constant = field(low, 9, 3) == ALL_REGISTERS;
    uint64_t a = count ? field(low, 24, 8) : ZERO;
    uint64_t b = count && has_no_constant && operation != DADD ? field(low, 32, 8) : ZERO;
    uint64_t c = count == 3 || (operation == DADD && has_no_constant) ? field(high, 0, 8) : ZERO;
    int registers = (a != ZERO) + (b != ZERO && b != a) + (c != ZERO && c != a && c != b) -
                    __builtin_popcountll(field(high, 58, 3));
    return registers > 0 ? registers * (units[operation] == WG_UNIT_FP64 ? 2 : 1) : 0;
}

static unsigned access_bytes(uint64_t high)
{
    static const uint8_t bytes[] = {1, 1, 2, 2, 4, 8, 16, 16};
    return bytes[field(high, 9, 3)];
}

struct wg_instruction wg_instruction_decode(const unsigned char bytes[16], uint32_t architecture)
{
    enum { ALWAYS = 7, STRONG_GPU = 7, STRONG_SYSTEM = 10 };
    uint64_t low, high;
    memcpy(&low, bytes, sizeof low);
    memcpy(&high, bytes + sizeof low, sizeof high);
    uint64_t operation = low % OPERATIONS, ordering = field(high, 13, 4);
    enum wg_unit unit = units[operation];
    bool is_load = operation == LD || operation == LDG || operation == LDL || operation == LDS;
    return (struct wg_instruction){
        .unit = unit,
        .stall_cycles = field(high, 41, 4),
        .result_scoreboard = field(high, 46, 3),
        .operand_scoreboard = field(high, 49, 3),
        .awaited_scoreboards = field(high, 52, 6),
        .groups_in_flight = unit == WG_UNIT_ASYNC_WAIT ? field(low, 38, 6) : 0,
        .operand_words = operand_words(low, high),
        .loaded_words = is_load ? (access_bytes(high) + 3) / 4 : 0,
        .local_bytes = operation == LDL || operation == STL ? access_bytes(high) : 0,
        .is_double_pass = operation == IMAD_WIDE || operation == IMAD_HIGH,
        .is_conditional = field(low, 12, 4) != ALWAYS,
        .bypasses_l1 = operation == LDG && architecture >= 80 &&
                       (ordering == STRONG_GPU || ordering == STRONG_SYSTEM),
        .is_float_atomic =
            operation == ATOM_FLOAT || operation == ATOMG_FLOAT || operation == RED_FLOAT,
        .jump = unit == WG_UNIT_BRANCH ? branch_jump(low, architecture) : 0,
    };
}
