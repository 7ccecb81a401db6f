/* The lexer of PTX. It reads a string that ends in NUL, and holds one token at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum wg_ptx_token {
    WG_PTX_END,
    WG_PTX_WORD,      /* A name or an opcode, with its dots: %tid.x, ld.global.L1::no_allocate */
    WG_PTX_DIRECTIVE, /* A dot and one word: .reg */
    WG_PTX_NUMBER,
    WG_PTX_STRING,
    WG_PTX_MARK, /* Any other single character. */
};

struct wg_ptx_lexer {
    const char *origin; /* The start of the text, for line numbers. */
    enum wg_ptx_token token;
    const char *text;
    size_t length;
    bool placeholders; /* #12 and ^12 are words, as in wg_ptx_emit. */
};

/* A lexer that holds the first token at or after `at`. */
struct wg_ptx_lexer wg_ptx_lexer_at(const char *origin, const char *at, bool placeholders);

void wg_ptx_next(struct wg_ptx_lexer *lexer);
void wg_ptx_next_line(struct wg_ptx_lexer *lexer); /* Skips the rest of the token's line. */
bool wg_ptx_token_is(const struct wg_ptx_lexer *lexer, const char *text);

/* Each moves on only if the token is as asked. */
bool wg_ptx_accept(struct wg_ptx_lexer *lexer, const char *text);
bool wg_ptx_accept_integer(struct wg_ptx_lexer *lexer, int64_t *value);

/* An error that names the token's line, what was expected there, and the token. */
struct wg_error *wg_ptx_expected(const struct wg_ptx_lexer *lexer, const char *what);
