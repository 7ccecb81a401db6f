/* What the files of the function parser share. Not for use outside this folder. */
#pragma once

#include "isa/ptx/code.h"
#include "isa/ptx/lexer.h"

enum { WG_PTX_MAX_DEPTH = 64 };

struct wg_ptx_scope {
    uint32_t number;
    size_t first_statement;
    bool has_variables;
};

struct wg_ptx_parser {
    struct wg_ptx_code *code;
    struct wg_ptx_lexer lexer;
    struct wg_ptx_scope scopes[WG_PTX_MAX_DEPTH];
    uint32_t depth, scope_count;
    struct wg_map *names; /* Registers, ranges of them and labels, by scope and name. */
    uint32_t file, line, column;
};

/* Reads the parameters and directives of the code's item. */
struct wg_error *wg_ptx_parse_signature(struct wg_ptx_code *code);

/* Appends the label or the instruction at the lexer. */
struct wg_error *wg_ptx_parse_statement(struct wg_ptx_parser *parser);

/* In the innermost scope: `name`, or with a `range` the registers name0 to name<range - 1>. */
void wg_ptx_declare_register(struct wg_ptx_parser *parser, const char *name, size_t length,
                             const char *type, int64_t range);
uint32_t wg_ptx_declare_label(struct wg_ptx_parser *parser, const char *name, size_t length);

/* Each gives the id, or 0. Registers are sought outwards, labels in the innermost scope alone. */
uint32_t wg_ptx_find_register(struct wg_ptx_parser *parser, const char *name, size_t length);
uint32_t wg_ptx_find_label(const struct wg_ptx_parser *parser, const char *name);
