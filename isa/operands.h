/* The general registers that one instruction of sm_75 or later reads and writes, for following
 * values through a kernel. Predicates and uniform registers are not followed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { WG_ZERO_REGISTER = 255, WG_REGISTERS = 256, WG_SOURCES = 3, WG_UNGUARDED = 7 };

enum wg_effect {
    WG_EFFECT_UNKNOWN,
    WG_EFFECT_NONE, /* Leaves the general registers alone: control, comparisons, uniform work. */
    WG_EFFECT_COMPUTE,
    WG_EFFECT_MOVE,
    WG_EFFECT_WIDEN,  /* From float to double. */
    WG_EFFECT_NARROW, /* And back. */
    WG_EFFECT_LOAD,   /* Its first source is the address. So it is for the next three. */
    WG_EFFECT_STORE,
    WG_EFFECT_ATOMIC,
    WG_EFFECT_CONSTANT,  /* Loads from a constant bank. */
    WG_EFFECT_SPECIAL,   /* Reads a special register. */
    WG_EFFECT_COOPERATE, /* A barrier, shuffle or vote. */
};

enum { WG_SPECIAL_LANE = 0x00, WG_SPECIAL_THREAD_X = 0x21 }; /* y and z follow x. */

struct wg_operands {
    enum wg_effect effect;
    uint8_t result, result_count; /* The first register written, and how many are. */
    uint8_t sources[WG_SOURCES];  /* The first register of each, or WG_ZERO_REGISTER. */
    /* Bit i: source i enters the result by an operation in which order does not matter, such as a
     * sum or a maximum. */
    uint8_t accumulated;
    uint8_t guard;      /* The predicate, with its negation; WG_UNGUARDED if it always runs. */
    uint8_t bank;       /* Of a constant. Parameters are in bank 0. */
    uint8_t special;    /* Its number. */
    bool reads_uniform; /* One operand is a constant or a uniform register. */
    bool divides;       /* It takes the high half of a product, as a division by a constant does. */
    bool scrambles;     /* It multiplies by so large a constant that neighbours end far apart. */
    bool matches;       /* It finds the lanes that hold the same value. */
    bool seeds_double;  /* It gives the first guess of a double's reciprocal or root. */
    bool is_read_only_load; /* The compiler knows that nothing stores to its address. */
    /* With an immediate second operand: the bits of the first that a plain `and` keeps, and how
     * far a plain shift moves its operand down. Otherwise all bits, and 0. */
    uint32_t kept_bits, shift_down;
};

struct wg_operands wg_operands_decode(const unsigned char bytes[16]);

/* Turns double-precision arithmetic into its single-precision form, and a conversion between the
 * two into nothing. That is enough to time the result, but not to run it. Returns whether
 * it was such arithmetic. */
bool wg_instruction_to_float(unsigned char bytes[16]);
