/* The decoder of machine code (SASS), for sm_75 to sm_121. The model, the analyzer and the
 * collectors all use it, so it allocates nothing and accepts any bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/trace.h"

/* The class of an instruction: what executes it. */
enum wg_unit {
    WG_UNIT_OTHER,   /* Costs an issue slot and no more: control and rare instructions. */
    WG_UNIT_UNIFORM, /* Works on registers that the lanes share. */
    WG_UNIT_FP32,    /* Half precision too. */
    WG_UNIT_INTEGER,
    WG_UNIT_MULTIPLY, /* Integer; on half of the FP32 lanes. */
    WG_UNIT_FP64,
    WG_UNIT_SPECIAL,
    WG_UNIT_CONSTANT, /* Reads a special register or a constant bank. */
    WG_UNIT_SHARED,   /* Shuffles too. */
    WG_UNIT_MEMORY,   /* Global, local or generic. */
    WG_UNIT_BARRIER,
    WG_UNIT_FENCE,
    WG_UNIT_ASYNC_WAIT,
    WG_UNIT_BRANCH,
    WG_UNIT_EXIT,
    WG_UNIT_CALL,
    WG_UNIT_SLEEP,
    WG_UNIT_TENSOR,
    WG_UNIT_TEXTURE, /* Surfaces too. */
    WG_UNIT_BULK,
    WG_UNIT_UNKNOWN, /* No table has it. It may do anything, even use memory. */
    WG_UNIT_COUNT,
};

enum { WG_SCOREBOARDS = 6, WG_NO_SCOREBOARD = 7, WG_OPERAND_SLOTS = 3 };

/* What arithmetic reads from the register file through one of its operand slots. */
struct wg_register_read {
    uint8_t first, words; /* No words for a constant, an immediate or the zero register. */
    bool is_kept;         /* For reuse by a later instruction. */
};

struct wg_instruction {
    enum wg_unit unit;
    uint8_t stall_cycles;        /* Before the warp's next instruction may issue. */
    uint8_t result_scoreboard;   /* The scoreboard that is busy until the result is there. */
    uint8_t operand_scoreboard;  /* The one that is busy until the operands have been read. */
    uint8_t awaited_scoreboards; /* Bit mask. */
    /* An async wait leaves so many of the operations on this scoreboard pending. */
    uint8_t counted_scoreboard, groups_in_flight;
    struct wg_register_read reads[WG_OPERAND_SLOTS];
    /* Through the unit that serves each distinct address of a warp in turn, if the lanes agree. */
    uint8_t address_passes;
    uint8_t loaded_words;  /* Registers that a load fills. */
    uint8_t access_bytes;  /* Per lane; 0 unless it loads, stores or is an atomic. */
    enum wg_space space;   /* With access_bytes. WG_SPACE_NONE stands for a generic address. */
    enum wg_access access; /* With access_bytes. */
    bool is_double_pass;   /* A wide multiplication, or half precision on the tensor cores. */
    bool is_conditional;
    bool bypasses_l1; /* A strong load, which sees the stores of other SMs. */
    bool is_volatile; /* Of those, one at the scope of the system. */
    bool is_float_atomic;
    bool returns_old_value; /* An atomic that is no mere reduction. */
    bool is_polling_atomic; /* One that can fail or only reads: a swap, or an operation with 0. */
    bool calls_elsewhere;   /* A call that leaves the function's own code. */
    bool is_indirect;       /* It jumps, calls or returns to an address in a register. */
    bool fences_device;     /* A fence whose scope is wider than the block. */
    bool reconverges;       /* It waits for the lanes that took another way. */
    bool yields;            /* The scheduler should prefer another warp after it. */
    int64_t callee;         /* Of a call within the function: as `jump` is of a branch. */
    int64_t jump;           /* Of a direct branch: instructions from the next one to the target. */
};

struct wg_instruction wg_instruction_decode(const unsigned char bytes[WG_INSTRUCTION_BYTES],
                                            uint32_t architecture);

/* The mnemonic without modifiers, such as "LDG"; "?" for an unknown instruction. Static. */
const char *wg_instruction_name(const unsigned char bytes[WG_INSTRUCTION_BYTES],
                                uint32_t architecture);

/* The instruction at `offset` of some code; an unknown one if that lies outside it. */
struct wg_instruction wg_instruction_at(const unsigned char *code, size_t code_bytes,
                                        uint64_t offset, uint32_t architecture);
