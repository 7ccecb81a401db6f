/* Decodes the little that timing needs from one instruction of sm_75 or later. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum wg_unit {
    WG_UNIT_OTHER, /* Costs an issue slot and no more: FP32, uniform and control instructions. */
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
    WG_UNIT_YIELD,
    WG_UNIT_SLEEP,
    WG_UNIT_TENSOR,
    WG_UNIT_TEXTURE,
    WG_UNIT_BULK,
    WG_UNIT_COUNT,
};

enum { WG_SCOREBOARDS = 6, WG_NO_SCOREBOARD = 7 };

struct wg_instruction {
    enum wg_unit unit;
    uint8_t stall_cycles;        /* Before the warp's next instruction may issue. */
    uint8_t result_scoreboard;   /* The scoreboard that is busy until the result is there. */
    uint8_t operand_scoreboard;  /* The one that is busy until the operands have been read. */
    uint8_t awaited_scoreboards; /* Bit mask. */
    uint8_t groups_in_flight;    /* That an async wait leaves pending. */
    uint8_t operand_words;       /* Registers that it reads from the register file. */
    uint8_t loaded_words;        /* Registers that a load fills. */
    uint8_t local_bytes;         /* Per lane, of an access to local memory. */
    bool is_double_pass;         /* A wide multiplication. */
    bool is_conditional;
    bool bypasses_l1;
    bool is_float_atomic;
    int64_t jump; /* Of a branch: instructions from the next one to the target. */
};

struct wg_instruction wg_instruction_decode(const unsigned char bytes[16], uint32_t architecture);
