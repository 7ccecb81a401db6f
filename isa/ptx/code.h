/* The code of one PTX function, as a list of statements. Registers and labels are numbers, free of
 * the scopes that declared them, so statements can be copied and moved. Every branch and return is
 * followed by a label, and the code starts with one. */
#pragma once

#include <stdio.h>

#include "isa/ptx/module.h"

enum {
    WG_PTX_GUARD = 255, /* The operand number of the predicate in "@p add". */
    WG_PTX_MAX_STATEMENTS = 200000,
    WG_PTX_MAX_PARAMETER_BYTES = 32768,
};

enum wg_ptx_term_kind {
    WG_PTX_REGISTER,
    WG_PTX_TARGET,
    WG_PTX_INTEGER,
    WG_PTX_SYMBOL,
    WG_PTX_LITERAL
};

/* One name or number among an instruction's operands. A vector operand has several. */
struct wg_ptx_term {
    uint8_t kind;    /* An enum wg_ptx_term_kind. Special registers are symbols. */
    uint8_t operand; /* From 0. */
    bool written;
    bool address;       /* It stands in square brackets. */
    uint32_t id;        /* Of a register or a label; never 0. */
    int64_t value;      /* An integer, or the offset after a register or a symbol. */
    const char *before; /* The marks that precede it, such as ", [" or "!". */
    const char *text;   /* A symbol, a literal, or a register's selector such as ".b0". */
};

enum wg_ptx_statement_kind {
    WG_PTX_INSTRUCTION,
    WG_PTX_LABEL,
    WG_PTX_VERBATIM, /* A pragma, a variable, or a brace of a scope that declares variables. */
};

struct wg_ptx_statement {
    enum wg_ptx_statement_kind kind;
    const char *text; /* The opcode with its modifiers, or the verbatim text. */
    uint32_t effects; /* See opcodes.h. */
    uint32_t label;
    const struct wg_ptx_term *terms; /* In order, and the guard last. Copies share them. */
    uint32_t term_count;
    const char *after;           /* The marks after the last operand. */
    uint32_t file, line, column; /* By the last .loc; 0 without one. */
};

struct wg_ptx_register {
    const char *type; /* ".b32" */
    uint32_t bits;    /* 1 for a predicate. */
};

struct wg_ptx_parameter {
    const char *name;
    uint32_t offset, bytes; /* In the parameter block. */
    bool aggregate;
};

/* A kernel's performance directives; 0 where it has none. */
struct wg_ptx_bounds {
    uint32_t max_block[3], required_block[3], min_blocks, max_registers;
    bool clustered;
    const char *others; /* The rest, verbatim. */
};

struct wg_ptx_code {
    const struct wg_ptx_module *module;
    const struct wg_ptx_item *item;
    const char *signature_end; /* In the module's text. */
    const struct wg_ptx_parameter *parameters;
    uint32_t parameter_count, parameter_bytes;
    struct wg_ptx_bounds bounds;
    struct wg_ptx_statement *statements;
    size_t count;
    struct wg_ptx_register *registers; /* By id. */
    size_t register_count;
    uint32_t label_count;  /* Ids are below it. */
    const char *variables; /* Declarations that a rewrite adds to the module, or NULL. */
    struct wg_arena *arena;
};

/* Parses an item that has a body. The module must outlive *code, which the caller owns. */
struct wg_error *wg_ptx_code_parse(const struct wg_ptx_module *module,
                                   const struct wg_ptx_item *item, struct wg_ptx_code **code);
void wg_ptx_code_destroy(struct wg_ptx_code *code); /* Accepts NULL. */

/* Code with the same signature, registers and labels, and no statements, for a rewrite to fill.
 * `code` must outlive it. */
struct wg_ptx_code *wg_ptx_code_derive(const struct wg_ptx_code *code);

/* A module that holds this function and what it uses, without debugging information. Free it. */
char *wg_ptx_code_print(const struct wg_ptx_code *code);

uint32_t wg_ptx_new_register(struct wg_ptx_code *code, const char *type);
uint32_t wg_ptx_new_register_like(struct wg_ptx_code *code, uint32_t id);
uint32_t wg_ptx_new_bits(struct wg_ptx_code *code, uint32_t bits); /* .b16, .b32 or .b64 */
uint32_t wg_ptx_new_label(struct wg_ptx_code *code);

/* Appends statements written as PTX, in which #12 is register 12 and ^12 is label 12. */
void wg_ptx_emit(struct wg_ptx_code *code, const char *format, ...) WG_PRINTF(2);
void wg_ptx_emit_move(struct wg_ptx_code *code, uint32_t to, const struct wg_ptx_term *from);
void wg_ptx_emit_copy(struct wg_ptx_code *code, uint32_t to, uint32_t from);
void wg_ptx_emit_no_unroll(struct wg_ptx_code *code); /* For the start of a loop's header. */

void wg_ptx_append(struct wg_ptx_code *code, const struct wg_ptx_statement *statement);

/* Appends a copy that has terms of its own, and gives those for editing. */
struct wg_ptx_term *wg_ptx_append_editable(struct wg_ptx_code *code,
                                           const struct wg_ptx_statement *statement);

/* The same, with registers and labels mapped by id. A 0, or a NULL map, keeps the id. */
struct wg_ptx_term *wg_ptx_append_renamed(struct wg_ptx_code *code,
                                          const struct wg_ptx_statement *statement,
                                          const uint32_t *registers, const uint32_t *labels);

/* A term or a guard as wg_ptx_emit reads it. The text lasts as long as `code`. */
const char *wg_ptx_term_text(struct wg_ptx_code *code, const struct wg_ptx_term *term);
const char *wg_ptx_guard_text(struct wg_ptx_code *code, const struct wg_ptx_statement *statement);

/* The first term of an operand or of the guard, or NULL. */
const struct wg_ptx_term *wg_ptx_operand(const struct wg_ptx_statement *statement,
                                         unsigned operand);

#define WG_PTX_EACH_TERM(term, statement)                                                          \
    for (const struct wg_ptx_term *term = (statement)->terms;                                      \
         (term) && (term) < (statement)->terms + (statement)->term_count; (term)++)
