/* Splits C++ source into words and marks, leaving out comments, literals' contents and the
 * preprocessor's lines. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct wg_token {
    const char *text;
    uint32_t length, line;
    bool follows_directive;
};

/* Names may hold dollar signs and any letter of UTF-8. */
bool wg_is_in_word(char c);

/* The list ends with a token of length 0. The caller frees it. */
struct wg_token *wg_tokens_split(const char *text);

bool wg_token_is(const struct wg_token *token, const char *text);
bool wg_token_is_word(const struct wg_token *token);

/* The token that closes the round, square or curly bracket `open`; or else the last one. */
const struct wg_token *wg_token_closing(const struct wg_token *open);
