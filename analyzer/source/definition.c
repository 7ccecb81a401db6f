#include "analyzer/source/definition.h"

#include <string.h>

#include "analyzer/source/tokens.h"
#include "base/memory.h"

enum { LONGEST_HEAD_TOKENS = 256, MOST_CANDIDATES = 256 };

static size_t begin_of(const char *text, const struct wg_token *token)
{
    return token->text - text;
}

static size_t end_of(const char *text, const struct wg_token *token)
{
    return token->text + token->length - text;
}

/* Without scopes and template arguments. The caller frees it. */
static char *plain_name(const char *kernel)
{
    const char *start = kernel, *end = NULL;
    int depth = 0;
    for (const char *at = kernel; *at; at++) {
        if (depth == 0 && *at == ':')
            start = at + 1, end = NULL;
        if (depth == 0 && *at == '<')
            end = at;
        depth += (*at == '<') - (*at == '>');
    }
    return wg_format("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);
}

/* The next token outside any brackets that `at` opens. In a declaration, '<' is one of them. */
static const struct wg_token *step_over(const struct wg_token *at, const struct wg_token *limit)
{
    for (int depth = 0; at < limit; at++) {
        depth += wg_token_is(at, "<") - wg_token_is(at, ">");
        if (at->length == 1 && strchr("([{", *at->text))
            at = wg_token_closing(at);
        if (depth <= 0)
            break;
    }
    return at < limit ? at + 1 : limit;
}

static bool is_qualifier(const struct wg_token *token)
{
    return wg_token_is(token, "const") || wg_token_is(token, "volatile") ||
           strncmp(token->text, "__", 2) == 0;
}

/* Returns its comma, or `limit`. */
static const struct wg_token *read_parameter(const char *text, const struct wg_token *at,
                                             const struct wg_token *limit,
                                             struct wg_declared_parameter *parameter)
{
    size_t words = 0, words_after_star = 0;
    bool is_plain = true, has_default = false;
    for (; at < limit && !wg_token_is(at, ","); at = step_over(at, limit)) {
        if ((has_default |= wg_token_is(at, "=")))
            continue;
        is_plain &= !wg_token_is(at, "(") && !wg_token_is(at, "&") && !wg_token_is(at, ".");
        parameter->is_restrict |= wg_token_is(at, "__restrict__") || wg_token_is(at, "__restrict");
        if (wg_token_is(at, "*")) {
            *parameter = (struct wg_declared_parameter){.declarator = WG_DECLARED_POINTER,
                                                        .mark_end = end_of(text, at)};
            words_after_star = 0;
        } else if (wg_token_is(at, "[") && parameter->declarator == WG_DECLARED_ARRAY) {
            parameter->has_more_extents = true;
        } else if (wg_token_is(at, "[")) {
            parameter->declarator = WG_DECLARED_ARRAY;
            parameter->mark_end = end_of(text, wg_token_closing(at));
        } else if (wg_token_is_word(at) && !is_qualifier(at) && words++ > 0 &&
                   !wg_token_is(at - 1, ":")) {
            parameter->name = (struct wg_span_of_text){begin_of(text, at), end_of(text, at)};
            words_after_star++;
        }
    }
    /* A second word after the star is a macro, which may stand for anything. */
    if (!is_plain || (parameter->declarator == WG_DECLARED_POINTER && words_after_star > 1) ||
        (parameter->declarator == WG_DECLARED_ARRAY && parameter->name.end == 0))
        parameter->declarator = WG_DECLARED_OTHERWISE;
    return at;
}

/* Between the end of the declaration before and the kernel's name. */
static void read_attributes(const char *text, const struct wg_token *first,
                            const struct wg_token *name, struct wg_kernel_source *found)
{
    for (const struct wg_token *at = name; at-- > first && name - at < LONGEST_HEAD_TOKENS;) {
        if (at->length == 1 && strchr(";{}", *at->text))
            return;
        found->has_conditional_head |= at[1].follows_directive;
        if (!wg_token_is(at + 1, "("))
            continue;
        const struct wg_token *close = wg_token_closing(at + 1), *rest = at + 2;
        if (wg_token_is(at, "__maxnreg__"))
            found->register_limit =
                (struct wg_span_of_text){end_of(text, at + 1), begin_of(text, close)};
        if (!wg_token_is(at, "__launch_bounds__"))
            continue;
        while (rest < close && !wg_token_is(rest, ","))
            rest = wg_token_is(rest, "(") ? wg_token_closing(rest) : rest + 1;
        if (rest <= close)
            found->bounds_rest =
                (struct wg_span_of_text){begin_of(text, rest), begin_of(text, close)};
    }
}

/* The bracket that opens the parameters, if `name` begins a plain definition that holds `line`. */
static const struct wg_token *match_definition(const struct wg_token *name, uint32_t line)
{
    enum { HEAD_LINES = 3 }; /* The compiler may name a line of the head before the name's. */
    const struct wg_token *open = name + 1;
    if (wg_token_is(open, "<"))
        while (open->length > 0 && !wg_token_is(open, "(") && open - name < LONGEST_HEAD_TOKENS)
            open++;
    if (!wg_token_is(open, "(") || name->line > (uint64_t)line + HEAD_LINES)
        return NULL;
    const struct wg_token *body = wg_token_closing(open);
    body += body->length > 0;
    body += wg_token_is(body, "noexcept");
    if (!wg_token_is(body, "{") || wg_token_closing(body)->line < line)
        return NULL;
    for (const struct wg_token *at = name + 1; at <= body; at++)
        if (at->follows_directive)
            return NULL;
    return open;
}

bool wg_kernel_source_find(const char *text, const char *kernel, uint32_t line,
                           struct wg_kernel_source *found)
{
    WG_AUTO_FREE char *wanted = plain_name(kernel);
    WG_AUTO_FREE struct wg_token *tokens = wg_tokens_split(text);
    const struct wg_token *name = tokens, *open = NULL;
    for (size_t tried = 0; name->length > 0 && tried < MOST_CANDIDATES; name++) {
        if (wg_token_is(name, wanted) && (tried++, open = match_definition(name, line)))
            break;
    }
    if (!open)
        return false;
    const struct wg_token *first = name, *close = wg_token_closing(open);
    while (first - tokens >= 3 && wg_token_is(first - 1, ":") && wg_token_is_word(first - 3))
        first -= 3;
    *found = (struct wg_kernel_source){.name_begin = begin_of(text, first)};
    read_attributes(text, tokens, first, found);
    for (const struct wg_token *at = open + 1; at < close; at++)
        found->has_pack |= strncmp(at->text, "...", 3) == 0;
    for (const struct wg_token *at = open + 1; at < close; at++)
        at = read_parameter(text, at, close, WG_APPEND(found->parameters, found->parameter_count));
    return true;
}
