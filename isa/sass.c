#include "isa/sass.h"

#include <string.h>

#include "isa/opcodes/table.h"

/* The opcodes that have fields or properties of their own. */
enum {
    IMAD_WIDE = 0x025,
    IMAD_HIGH = 0x027,
    DADD = 0x029,
    HFMA2_MMA = 0x035,
    B2R = 0x11c,
    BSYNC = 0x141,
    CALL_ABSOLUTE = 0x143,
    BRA = 0x147,
    BRX = 0x149,
    JMX = 0x14c,
    RET = 0x150,
    ATOM_CAS = 0x18b,
    ATOMS_CAS = 0x18d,
    RED = 0x18e,
    MATCH = 0x1a1,
    RED_FLOAT = 0x1a6,
    ATOMG_CAS = 0x1a9,
    REDAS = 0x1be,
    REDUX = 0x1c4,
};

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

static void decode_reads(const struct wg_opcode *row, uint64_t low, uint64_t high,
                         struct wg_register_read reads[WG_OPERAND_SLOTS])
{
    enum { ZERO = 255, ALL_REGISTERS = 1 };
    uint64_t operation = low % WG_OPCODES;
    unsigned count = row->operands, layout = field(low, 9, 3);
    bool has_no_constant = layout == ALL_REGISTERS;
    uint8_t registers[WG_OPERAND_SLOTS] = {
        count ? field(low, 24, 8) : ZERO,
        count && has_no_constant && operation != DADD ? field(low, 32, 8) : ZERO,
        count == 3 || (operation == DADD && has_no_constant) ? field(high, 0, 8) : ZERO,
    };
    /* Where the third operand is no register, the second one takes its bits. */
    if (layout == 2 || layout == 3 || layout == 7) {
        registers[1] = registers[2];
        registers[2] = ZERO;
    }
    for (unsigned slot = 0; slot < WG_OPERAND_SLOTS; slot++) {
        bool is_wide = row->unit == WG_UNIT_FP64 || (operation == IMAD_WIDE && slot == 2);
        reads[slot] = (struct wg_register_read){
            registers[slot], registers[slot] == ZERO ? 0 : 1 + is_wide, field(high, 58 + slot, 1)};
    }
}

static unsigned access_bytes(const struct wg_opcode *row, uint64_t high)
{
    static const struct {
        uint8_t lowest_bit, bits, bytes[16];
    } fields[] = {
        [WG_WIDTH_SIZE] = {9, 3, {1, 1, 2, 2, 4, 8, 16, 16}},
        [WG_WIDTH_COPY_SIZE] = {10, 2, {4, 8, 16, 16}},
        [WG_WIDTH_256_BITS] = {0, 0, {32}},
        [WG_WIDTH_MATRICES] = {8, 2, {4, 8, 16, 16}},
        /* U32 S32 U64 F32 F16x2 S64 F64 */
        [WG_WIDTH_ANY_TYPE] = {9, 3, {4, 4, 8, 4, 4, 8, 8, 4}},
        /* U32 S32 U64 S64, and from sm_90 on U128 */
        [WG_WIDTH_SHARED_TYPE] = {9, 2, {4, 4, 8, 8}},
        [WG_WIDTH_INTEGER_TYPE] = {9, 3, {4, 4, 8, 8, 16, 4, 4, 4}},
        /* Vectors of F16 and BF16; then of F32, with and without flushing to zero; and F64. */
        [WG_WIDTH_FLOAT_TYPE] = {9, 4, {4, 8, 16, 4, 8, 16, 4, 4, 4, 4, 8, 16, 4, 8, 16, 8}},
    };
    unsigned kind = row->width_field;
    return fields[kind].bytes[field(high, fields[kind].lowest_bit, fields[kind].bits)];
}

static bool is_float_atomic(const struct wg_opcode *row, uint64_t high)
{
    enum { F32 = 3, F16_PAIR = 4, F64 = 6 };
    uint64_t type = field(high, 9, 3);
    return row->width_field == WG_WIDTH_FLOAT_TYPE ||
           (row->width_field == WG_WIDTH_ANY_TYPE &&
            (type == F32 || type == F16_PAIR || type == F64));
}

static bool returns_old_value(const struct wg_opcode *row, unsigned operation)
{
    return row->access == WG_ACCESS_ATOMIC && operation != RED && operation != RED_FLOAT &&
           operation != REDAS;
}

static bool is_polling_atomic(const struct wg_opcode *row, uint64_t low, uint64_t high)
{
    enum { EXCHANGE = 8, ZERO = 255 };
    unsigned operation = low % WG_OPCODES;
    return returns_old_value(row, operation) &&
           (operation == ATOM_CAS || operation == ATOMS_CAS || operation == ATOMG_CAS ||
            field(high, 23, 4) == EXCHANGE || field(low, 32, 8) == ZERO);
}

/* Whether an access is STRONG or MMIO at the scope of the GPU or the system. Turing has two bits
 * for the strength and two for the scope, and later GPUs number the combinations. */
static bool is_strong(uint64_t high, uint32_t architecture)
{
    enum {
        TURING = 1 << 10 | 1 << 11 | 1 << 14 | 1 << 15,
        LATER = 1 << 6 | 1 << 7 | 1 << 8 | 1 << 10 | 1 << 12
    };
    return (architecture < 80 ? TURING : LATER) >> field(high, 13, 4) & 1;
}

static bool has_system_scope(uint64_t high, uint32_t architecture)
{
    enum { TURING = 1 << 11 | 1 << 15, LATER = 1 << 10 | 1 << 12 };
    return (architecture < 80 ? TURING : LATER) >> field(high, 13, 4) & 1;
}

static bool is_indirect(const struct wg_opcode *row, uint64_t low)
{
    enum { REGISTER_TARGET = 1 };
    unsigned operation = low % WG_OPCODES;
    return operation == RET || operation == BRX || operation == JMX ||
           (row->unit == WG_UNIT_CALL && field(low, 9, 3) == REGISTER_TARGET);
}

static unsigned address_passes(const struct wg_opcode *row, uint64_t low)
{
    unsigned operation = low % WG_OPCODES;
    if (operation == B2R || is_indirect(row, low))
        return 2;
    return row->unit == WG_UNIT_CONSTANT || operation == MATCH || operation == REDUX;
}

struct wg_instruction wg_instruction_decode(const unsigned char bytes[WG_INSTRUCTION_BYTES],
                                            uint32_t architecture)
{
    enum { ALWAYS = 7, IMMEDIATE_TARGET = 4, GPU_SCOPE = 2 };
    uint64_t low, high;
    memcpy(&low, bytes, sizeof low);
    memcpy(&high, bytes + sizeof low, sizeof high);
    unsigned operation = low % WG_OPCODES;
    const struct wg_opcode *row = wg_opcode_find(operation, architecture);
    unsigned width = access_bytes(row, high);
    bool is_load = width > 0 && row->access == WG_ACCESS_LOAD;
    bool may_be_global = row->space == WG_SPACE_GLOBAL || row->space == WG_SPACE_NONE;
    bool calls_within = row->unit == WG_UNIT_CALL && operation != CALL_ABSOLUTE &&
                        field(low, 9, 3) == IMMEDIATE_TARGET;
    struct wg_instruction instruction = {
        .unit = row->unit,
        .stall_cycles = field(high, 41, 4),
        .result_scoreboard = field(high, 46, 3),
        .operand_scoreboard = field(high, 49, 3),
        .awaited_scoreboards = field(high, 52, 6),
        .groups_in_flight = row->unit == WG_UNIT_ASYNC_WAIT ? field(low, 38, 6) : 0,
        .counted_scoreboard =
            row->unit == WG_UNIT_ASYNC_WAIT ? field(low, 44, 3) : WG_NO_SCOREBOARD,
        .address_passes = address_passes(row, low),
        .loaded_words = is_load ? (width + 3) / 4 : 0,
        .access_bytes = width,
        .space = row->space,
        .access = row->access,
        .is_double_pass = operation == IMAD_WIDE || operation == IMAD_HIGH ||
                          (operation == HFMA2_MMA && row->unit == WG_UNIT_FP32),
        .is_conditional = field(low, 12, 4) != ALWAYS,
        .bypasses_l1 = is_load && may_be_global && is_strong(high, architecture),
        .is_volatile = is_load && may_be_global && has_system_scope(high, architecture),
        .is_float_atomic = is_float_atomic(row, high),
        .returns_old_value = returns_old_value(row, operation),
        .is_polling_atomic = is_polling_atomic(row, low, high),
        .calls_elsewhere = row->unit == WG_UNIT_CALL && operation == CALL_ABSOLUTE,
        .is_indirect = is_indirect(row, low),
        .fences_device = row->unit == WG_UNIT_FENCE && field(high, 12, 3) >= GPU_SCOPE,
        .reconverges = operation == BSYNC,
        .yields = !field(high, 45, 1),
        .callee = calls_within ? branch_jump(low, architecture) : 0,
        .jump =
            row->unit == WG_UNIT_BRANCH && operation == BRA ? branch_jump(low, architecture) : 0,
    };
    decode_reads(row, low, high, instruction.reads);
    return instruction;
}

const char *wg_instruction_name(const unsigned char bytes[WG_INSTRUCTION_BYTES],
                                uint32_t architecture)
{
    return wg_opcode_find((bytes[0] | bytes[1] << 8) % WG_OPCODES, architecture)->name;
}

struct wg_instruction wg_instruction_at(const unsigned char *code, size_t code_bytes,
                                        uint64_t offset, uint32_t architecture)
{
    if (offset >= code_bytes || code_bytes - offset < WG_INSTRUCTION_BYTES)
        return (struct wg_instruction){.unit = WG_UNIT_UNKNOWN};
    return wg_instruction_decode(code + offset, architecture);
}
