#include "isa/operands.h"

#include <stdlib.h>
#include <string.h>

enum { A = 1, B = 2, C = 4 };

/* The low nine bits of an instruction. */
enum {
    OPERATIONS = 512,
    MOV = 0x002,
    LOP3 = 0x012,
    SHF = 0x019,
    IMAD = 0x024,
    IMAD_HIGH = 0x027,
    MUFU = 0x108,
    F2F_64 = 0x110,
    LDG = 0x181,
    LDC = 0x182,
    MATCH = 0x1a1,
    FIRST_UNIFORM = 0x080,
    LAST_UNIFORM = 0x0ff,
    FIRST_CONTROL = 0x140,
    LAST_CONTROL = 0x15f,
};

enum { BY_WIDTH = 3 }; /* As a number of results: as many as the access has words. */

struct form {
    uint8_t effect, results, sources, accumulated;
};

/* clang-format off */
#define NO_RESULT {WG_EFFECT_NONE, 0, 0, 0}
#define COMPUTE(results, sources, accumulated) {WG_EFFECT_COMPUTE, results, sources, accumulated}
static const struct form forms[OPERATIONS] = {
    [MOV] = {WG_EFFECT_MOVE, 1, B, B},
    [0x003] = COMPUTE(1, A, 0),             /* P2R */
    [0x005] = COMPUTE(2, 0, 0),             /* CS2R */
    [0x007] = COMPUTE(1, A | B, A | B),     /* SEL */
    [0x008] = COMPUTE(1, A | B, A | B),     /* FSEL */
    [0x009] = COMPUTE(1, A | B, A | B),     /* FMNMX */
    [0x00a] = COMPUTE(1, A | B, 0),         /* FSET */
    [0x00f] = COMPUTE(1, A | B | C, A | B | C), /* VIMNMX3 */
    [0x010] = COMPUTE(1, A | B | C, A | B | C), /* IADD3 */
    [0x011] = COMPUTE(1, A | B | C, B),     /* LEA */
    [LOP3] = COMPUTE(1, A | B | C, A | B | C),
    [0x013] = COMPUTE(1, B, 0),             /* IABS */
    [0x016] = COMPUTE(1, A | B | C, 0),     /* PRMT */
    [0x017] = COMPUTE(1, A | B, A | B),     /* IMNMX */
    [SHF] = COMPUTE(1, A | B | C, 0),
    [0x01a] = COMPUTE(1, A | B, 0),         /* SGXT */
    [0x01b] = COMPUTE(1, A | B, 0),         /* BMSK */
    [0x020] = COMPUTE(1, A | B, 0),         /* FMUL */
    [0x021] = COMPUTE(1, A | B, A | B),     /* FADD */
    [0x023] = COMPUTE(1, A | B | C, C),     /* FFMA */
    [IMAD] = COMPUTE(1, A | B | C, C),
    [0x025] = COMPUTE(2, A | B | C, C),     /* IMAD.WIDE */
    [0x026] = COMPUTE(1, A | B | C, C),     /* IDP */
    [0x027] = COMPUTE(1, A | B | C, 0),     /* IMAD.HI */
    [0x028] = COMPUTE(2, A | B, 0),         /* DMUL */
    [0x029] = COMPUTE(2, A | C, A | C),     /* DADD */
    [0x02b] = COMPUTE(2, A | B | C, C),     /* DFMA */
    [0x030] = COMPUTE(1, A | B, A | B),     /* HADD2 */
    [0x031] = COMPUTE(1, A | B | C, C),     /* HFMA2 */
    [0x032] = COMPUTE(1, A | B, 0),         /* HMUL2 */
    [0x035] = COMPUTE(1, A | B | C, 0),     /* HFMA2.MMA, or from sm_120 on IADD */
    [0x036] = COMPUTE(1, A | B, A | B),     /* VIADD */
    [0x03e] = COMPUTE(1, A | B | C, 0),     /* F2FP */
    [0x045] = COMPUTE(1, B, 0),             /* I2FP */
    [0x046] = COMPUTE(1, A | B | C, C),     /* VIADDMNMX */
    [0x048] = COMPUTE(1, A | B, A | B),     /* VIMNMX */
    /* FLO BREV F2F F2I I2F FRND MUFU POPC, and the 64-bit conversions */
    [0x100] = COMPUTE(1, B, 0), [0x101] = COMPUTE(1, B, 0), [0x104] = COMPUTE(1, B, 0),
    [0x105] = COMPUTE(1, B, 0), [0x106] = COMPUTE(1, B, 0), [0x107] = COMPUTE(1, B, 0),
    [0x108] = COMPUTE(1, B, 0), [0x109] = COMPUTE(1, B, 0), [F2F_64] = COMPUTE(2, B, B),
    [0x111] = COMPUTE(2, B, 0), [0x112] = COMPUTE(2, B, 0), [0x113] = COMPUTE(2, B, 0),
    /* R2P FSETP ISETP PLOP3 DSETP HSETP2 FCHK NOP DEPBAR MEMBAR LDCU S2UR R2UR */
    [0x004] = NO_RESULT, [0x00b] = NO_RESULT, [0x00c] = NO_RESULT,
    [0x01c] = NO_RESULT, [0x02a] = NO_RESULT, [0x034] = NO_RESULT,
    [0x102] = NO_RESULT, [0x118] = NO_RESULT, [0x11a] = NO_RESULT,
    [0x192] = NO_RESULT, [0x1ac] = NO_RESULT, [0x1c3] = NO_RESULT,
    [0x119] = {WG_EFFECT_SPECIAL, 1, 0, 0},
    [LDC] = {WG_EFFECT_CONSTANT, BY_WIDTH, A, 0},
    /* LD LDG LDL LDS */
    [0x180] = {WG_EFFECT_LOAD, BY_WIDTH, A, 0}, [LDG] = {WG_EFFECT_LOAD, BY_WIDTH, A, 0},
    [0x183] = {WG_EFFECT_LOAD, BY_WIDTH, A, 0}, [0x184] = {WG_EFFECT_LOAD, BY_WIDTH, A, 0},
    /* ST STG STL STS */
    [0x185] = {WG_EFFECT_STORE, 0, A | B, 0}, [0x186] = {WG_EFFECT_STORE, 0, A | B, 0},
    [0x187] = {WG_EFFECT_STORE, 0, A | B, 0}, [0x188] = {WG_EFFECT_STORE, 0, A | B, 0},
    /* ATOM ATOM.CAS ATOMS ATOMS.CAS ATOMG ATOMG.CAS and the floating ones; then RED */
    [0x18a] = {WG_EFFECT_ATOMIC, 1, A | B, 0}, [0x18b] = {WG_EFFECT_ATOMIC, 1, A | B, 0},
    [0x18c] = {WG_EFFECT_ATOMIC, 1, A | B, 0}, [0x18d] = {WG_EFFECT_ATOMIC, 1, A | B, 0},
    [0x1a8] = {WG_EFFECT_ATOMIC, 1, A | B, 0}, [0x1a9] = {WG_EFFECT_ATOMIC, 1, A | B, 0},
    [0x1a2] = {WG_EFFECT_ATOMIC, 1, A | B, 0}, [0x1a3] = {WG_EFFECT_ATOMIC, 1, A | B, 0},
    [0x18e] = {WG_EFFECT_ATOMIC, 0, A | B, 0}, [0x1a6] = {WG_EFFECT_ATOMIC, 0, A | B, 0},
    /* VOTE SHFL MATCH BAR REDUX */
    [0x006] = {WG_EFFECT_COOPERATE, 1, 0, 0},
    [0x189] = {WG_EFFECT_COOPERATE, 1, A, 0},
    [MATCH] = {WG_EFFECT_COOPERATE, 1, A, 0}, [0x11d] = {WG_EFFECT_COOPERATE, 0, 0, 0},
    [0x1c4] = {WG_EFFECT_COOPERATE, 0, 0, 0},
};
/* clang-format on */

static uint32_t field(uint64_t word, unsigned lowest_bit, unsigned bits)
{
    return word >> lowest_bit & ((1ULL << bits) - 1);
}

static bool is_memory(enum wg_effect effect)
{
    return effect >= WG_EFFECT_LOAD && effect <= WG_EFFECT_CONSTANT;
}

/* Bits 9 to 11 say which of the second and third operands is no register. The register that
 * remains is then in the third one's place. */
static void decode_sources(uint64_t low, uint64_t high, struct form form, struct wg_operands *out)
{
    unsigned layout = is_memory(form.effect) ? 1 : field(low, 9, 3);
    bool lacks_third = layout == 2 || layout == 3 || layout == 7;
    bool lacks_second = layout >= 4 && layout <= 6;
    uint8_t second = lacks_third ? field(high, 0, 8) : field(low, 32, 8);
    out->sources[0] = form.sources & A ? field(low, 24, 8) : WG_ZERO_REGISTER;
    out->sources[1] = form.sources & B && !lacks_second && (!lacks_third || form.sources & C)
                          ? second
                          : WG_ZERO_REGISTER;
    out->sources[2] = form.sources & C && !lacks_third ? field(high, 0, 8) : WG_ZERO_REGISTER;
}

static void decode_details(uint64_t low, uint64_t high, struct wg_operands *out)
{
    enum {
        IMMEDIATE = 4,
        AND = 0xc0,
        FLOAT = 2,
        DOUBLE = 3,
        READ_ONLY = 4,
        RCP64H = 6,
        RSQ64H = 7
    };
    unsigned operation = low % OPERATIONS;
    unsigned layout = field(low, 9, 3);
    bool has_immediate = layout == IMMEDIATE;
    if (operation == IMAD && has_immediate && field(low, 32, 32) == 1)
        out->accumulated |= A;
    if (operation == IMAD && out->sources[0] == WG_ZERO_REGISTER)
        out->effect = WG_EFFECT_MOVE;
    if (operation == LOP3 && has_immediate && field(high, 8, 8) == AND)
        out->kept_bits = field(low, 32, 32);
    if (operation == SHF && has_immediate && field(high, 12, 1))
        out->shift_down = field(low, 32, 6);
    if (operation == F2F_64 && field(high, 11, 2) == DOUBLE && field(high, 20, 2) == FLOAT)
        out->effect = WG_EFFECT_WIDEN;
    if (operation == F2F_64 && field(high, 11, 2) == FLOAT && field(high, 20, 2) == DOUBLE)
        out->effect = WG_EFFECT_NARROW;
    if (operation >= F2F_64 && operation < F2F_64 + 3 && field(high, 11, 2) != DOUBLE)
        out->result_count = 1;
    out->is_read_only_load = operation == LDG && field(high, 13, 4) == READ_ONLY;
    out->seeds_double =
        operation == MUFU && (field(high, 10, 4) == RCP64H || field(high, 10, 4) == RSQ64H);
    out->bank = operation == LDC ? field(low, 54, 5) : 0;
    out->scrambles =
        operation == IMAD && has_immediate && llabs((int32_t)field(low, 32, 32)) > 1 << 20;
    out->matches = operation == MATCH;
    out->divides = operation == IMAD_HIGH;
    out->reads_uniform = !is_memory(out->effect) && (layout == 3 || layout > IMMEDIATE);
}

struct wg_operands wg_operands_decode(const unsigned char bytes[16])
{
    static const uint8_t words_by_size[] = {1, 1, 1, 1, 1, 2, 4, 4};
    uint64_t low, high;
    memcpy(&low, bytes, sizeof low);
    memcpy(&high, bytes + sizeof low, sizeof high);
    unsigned operation = low % OPERATIONS;
    struct form form = forms[operation];
    if ((operation >= FIRST_UNIFORM && operation <= LAST_UNIFORM) ||
        (operation >= FIRST_CONTROL && operation <= LAST_CONTROL))
        form.effect = WG_EFFECT_NONE;
    struct wg_operands operands = {
        .effect = form.effect,
        .result = field(low, 16, 8),
        .result_count = form.results == BY_WIDTH ? words_by_size[field(high, 9, 3)] : form.results,
        .accumulated = form.accumulated,
        .guard = field(low, 12, 4),
        .special = form.effect == WG_EFFECT_SPECIAL ? field(high, 8, 8) : 0,
        .kept_bits = UINT32_MAX,
    };
    decode_sources(low, high, form, &operands);
    decode_details(low, high, &operands);
    if (operands.result + operands.result_count > WG_ZERO_REGISTER)
        operands.result_count = 0;
    return operands;
}

bool wg_instruction_to_float(unsigned char bytes[16])
{
    enum { NOP = 0x118, STALL_BIT = 41, STALL_BITS = 4 };
    /* DMUL DADD DSETP DFMA become FMUL FADD FSETP FFMA. */
    static const uint16_t twins[][2] = {
        {0x028, 0x020}, {0x029, 0x021}, {0x02a, 0x00b}, {0x02b, 0x023}};
    enum wg_effect effect = wg_operands_decode(bytes).effect;
    uint64_t words[2];
    memcpy(words, bytes, sizeof words);
    unsigned operation = words[0] % OPERATIONS, twin = operation;
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        twin = operation == twins[i][0] ? twins[i][1] : twin;
    bool is_arithmetic = twin != operation;
    if (is_arithmetic) /* A float takes half the cycles, to issue and to finish. */
        words[1] -= (uint64_t)(field(words[1], STALL_BIT, STALL_BITS) / 2) << STALL_BIT;
    if (effect == WG_EFFECT_WIDEN || effect == WG_EFFECT_NARROW)
        twin = NOP;
    words[0] = words[0] - operation + twin;
    memcpy(bytes, words, sizeof words);
    return is_arithmetic;
}
