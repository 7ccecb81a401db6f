#include "isa/ptx/lexer.h"

#include <stdlib.h>
#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static const char *skip_name(const char *at)
{
    for (;; at++) {
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!is_letter(*at) && !is_digit(*at))
            return at;
    }
}

static const char *skip_dotted_name(const char *at)
{
    at = skip_name(at);
    while (at[0] == '.' && (is_letter(at[1]) || is_digit(at[1])))
        at = skip_name(at + 1);
    return at;
}

static const char *skip_number(const char *start)
{
    bool decimal = !is_letter(start[1]) || start[0] != '0';
    const char *at = skip_name(start);
    if (*at == '.')
        at = skip_name(at + 1);
    if (decimal && (at[-1] == 'e' || at[-1] == 'E') && (*at == '+' || *at == '-'))
        at = skip_name(at + 1);
    return at;
}

static const char *skip_string(const char *at)
{
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at == '"');
}

static const char *skip_blanks(const char *at, bool placeholders)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if ((at[0] == '/' && at[1] == '/') || (at[0] == '#' && !placeholders)) {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            at = close ? close + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

void wg_ptx_next(struct wg_ptx_lexer *lexer)
{
    const char *at = skip_blanks(lexer->text + lexer->length, lexer->placeholders), *end;
    if (!*at) {
        lexer->token = WG_PTX_END;
        end = at;
    } else if (is_letter(*at) || *at == '%' || *at == '#' || (*at == '^' && lexer->placeholders)) {
        lexer->token = WG_PTX_WORD;
        end = skip_dotted_name(at + 1);
    } else if (*at == '.' && is_letter(at[1])) {
        lexer->token = WG_PTX_DIRECTIVE;
        end = skip_name(at + 1);
    } else if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        lexer->token = WG_PTX_NUMBER;
        end = skip_number(at);
    } else if (*at == '"') {
        lexer->token = WG_PTX_STRING;
        end = skip_string(at);
    } else {
        lexer->token = WG_PTX_MARK;
        end = at + 1;
    }
    lexer->text = at;
    lexer->length = (size_t)(end - at);
}

struct wg_ptx_lexer wg_ptx_lexer_at(const char *origin, const char *at, bool placeholders)
{
    struct wg_ptx_lexer lexer = {.origin = origin, .text = at, .placeholders = placeholders};
    wg_ptx_next(&lexer);
    return lexer;
}

void wg_ptx_next_line(struct wg_ptx_lexer *lexer)
{
    lexer->text = strchrnul(lexer->text, '\n');
    lexer->length = 0;
    wg_ptx_next(lexer);
}

bool wg_ptx_token_is(const struct wg_ptx_lexer *lexer, const char *text)
{
    return lexer->text[0] == text[0] && strlen(text) == lexer->length &&
           memcmp(lexer->text, text, lexer->length) == 0;
}

bool wg_ptx_accept(struct wg_ptx_lexer *lexer, const char *text)
{
    if (!wg_ptx_token_is(lexer, text))
        return false;
    wg_ptx_next(lexer);
    return true;
}

bool wg_ptx_accept_integer(struct wg_ptx_lexer *lexer, int64_t *value)
{
    struct wg_ptx_lexer ahead = *lexer;
    bool negative = wg_ptx_accept(&ahead, "-");
    if (ahead.token != WG_PTX_NUMBER)
        return false;
    bool binary = ahead.text[0] == '0' && (ahead.text[1] == 'b' || ahead.text[1] == 'B');
    char *end;
    uint64_t digits = strtoull(ahead.text + (binary ? 2 : 0), &end, binary ? 2 : 0);
    if (end + (*end == 'U') != ahead.text + ahead.length)
        return false;
    *value = (int64_t)(negative ? -digits : digits);
    wg_ptx_next(&ahead);
    *lexer = ahead;
    return true;
}

struct wg_error *wg_ptx_expected(const struct wg_ptx_lexer *lexer, const char *what)
{
    size_t line = 1;
    for (const char *at = lexer->origin; at < lexer->text; at++)
        line += *at == '\n';
    if (lexer->token == WG_PTX_END)
        return wg_error_create("line %zu of the PTX: expected %s, but the text ends", line, what);
    return wg_error_create("line %zu of the PTX: expected %s, not '%.*s'", line, what,
                           lexer->length < 40 ? (int)lexer->length : 40, lexer->text);
}
