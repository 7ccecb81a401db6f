#include "analyzer/source/tokens.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

bool wg_is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

/* The line break that no backslash joins to the next line, or the end of the text. */
static const char *end_of_line(const char *at)
{
    for (const char *start = at; *(at += strcspn(at, "\n")); at++) {
        const char *last = at - 1 - (at - start > 1 && at[-1] == '\r');
        if (at == start || *last != '\\')
            break;
    }
    return at;
}

static const char *end_of_literal(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *end_of_raw_literal(const char *quote)
{
    enum { LONGEST_DELIMITER = 16 };
    size_t length = strcspn(quote + 1, "(\n");
    WG_AUTO_FREE char *closing = wg_format(
        ")%.*s\"", (int)(length < LONGEST_DELIMITER ? length : LONGEST_DELIMITER), quote + 1);
    const char *end = strstr(quote, closing);
    return end ? end + strlen(closing) : quote + strlen(quote);
}

static const char *end_of_token(const char *at)
{
    if (*at == '"' || *at == '\'')
        return end_of_literal(at);
    const char *end = at;
    while (wg_is_in_word(*end) || (*end == '\'' && isdigit((unsigned char)*at)))
        end++;
    if (end > at && end[-1] == 'R' && *end == '"')
        return end_of_raw_literal(end);
    return end > at ? end : at + 1;
}

static const char *end_of_comment(const char *at)
{
    if (at[1] == '/')
        return end_of_line(at);
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

struct wg_token *wg_tokens_split(const char *text)
{
    struct wg_token *tokens = NULL;
    size_t count = 0;
    uint32_t line = 1;
    const char *at = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    const char *directive_end = at;
    for (bool follows_directive = false; *at;) {
        const char *end = at + 1;
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            end = end_of_comment(at);
        } else if (*at == '#' && at >= directive_end) {
            directive_end = end_of_line(at);
            follows_directive = true;
        } else if (!isspace((unsigned char)*at)) {
            end = end_of_token(at);
            if (at >= directive_end) {
                *WG_APPEND(tokens, count) =
                    (struct wg_token){at, end - at, line, follows_directive};
                follows_directive = false;
            }
        }
        for (; at < end; at++)
            line += *at == '\n';
    }
    *WG_APPEND(tokens, count) = (struct wg_token){at, 0, line, false};
    return tokens;
}

bool wg_token_is(const struct wg_token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

bool wg_token_is_word(const struct wg_token *token)
{
    return token->length > 0 && wg_is_in_word(*token->text) &&
           !isdigit((unsigned char)*token->text);
}

const struct wg_token *wg_token_closing(const struct wg_token *open)
{
    for (int depth = 0; open->length > 0; open++) {
        if (open->length == 1)
            depth += (strchr("([{", *open->text) != NULL) - (strchr(")]}", *open->text) != NULL);
        if (depth == 0)
            break;
    }
    return open;
}
