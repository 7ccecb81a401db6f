/* What PTX instructions do, by their opcodes and modifiers. */
#pragma once

#include "isa/ptx/code.h"

/* The bits of wg_ptx_statement.effects. An unknown opcode is taken to do the worst. */
enum {
    WG_PTX_RESULT = 1 << 0,     /* It writes the registers of its first operand. */
    WG_PTX_READS = 1 << 1,      /* It reads memory, in any space. */
    WG_PTX_WRITES = 1 << 2,     /* It writes memory. */
    WG_PTX_ORDERS = 1 << 3,     /* No access may move across it: a fence, a barrier, a volatile. */
    WG_PTX_COOPERATES = 1 << 4, /* It depends on which threads share a warp or a block. */
    WG_PTX_BRANCHES = 1 << 5,
    WG_PTX_ENDS = 1 << 6, /* A return, an exit or a trap. */
    WG_PTX_CALLS = 1 << 7,
    WG_PTX_PINNED = 1 << 8, /* It has other state, such as the carry flag or a clock. */
};

/* The special registers that hold a thread's place. Each has three axes. */
enum wg_ptx_index { WG_PTX_TID, WG_PTX_NTID, WG_PTX_CTAID, WG_PTX_NCTAID, WG_PTX_INDICES };

/* One instruction's use of memory. */
struct wg_ptx_access {
    const struct wg_ptx_term *address; /* The global one, for a copy between spaces. */
    enum wg_ptx_space space;
    uint32_t bytes, element_bytes; /* Per thread; 0 if unknown. */
    bool reads, writes;
    bool plain; /* An ld or an st that is neither volatile nor ordered. */
};

uint32_t wg_ptx_classify(const struct wg_ptx_statement *statement); /* Its effects. */

bool wg_ptx_is(const struct wg_ptx_statement *statement, const char *opcode);    /* "ld" */
bool wg_ptx_has(const struct wg_ptx_statement *statement, const char *modifier); /* "nc" */
const char *wg_ptx_type(const struct wg_ptx_statement *statement); /* The last modifier: "f32" */
uint32_t wg_ptx_type_bits(const char *type);                       /* 0 if it is no type. */

/* Whether it only computes its result from its operands, so that it may be repeated or moved. */
bool wg_ptx_is_pure(const struct wg_ptx_statement *statement);

/* Whether a written term's register may keep some of its earlier value. */
bool wg_ptx_keeps_old(const struct wg_ptx_statement *statement, const struct wg_ptx_term *term);

/* False if the statement has no address among its operands. */
bool wg_ptx_decode_access(const struct wg_ptx_statement *statement, struct wg_ptx_access *access);

/* False unless the term is a register such as %tid.x. */
bool wg_ptx_decode_index(const struct wg_ptx_term *term, enum wg_ptx_index *index, unsigned *axis);
