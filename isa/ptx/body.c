/* The parser of a function's body: its scopes and declarations. */
#include <string.h>

#include "isa/ptx/parser.h"

static void append_verbatim(struct wg_ptx_code *code, const char *text)
{
    wg_ptx_append(code, &(struct wg_ptx_statement){.kind = WG_PTX_VERBATIM, .text = text});
}

static struct wg_error *open_scope(struct wg_ptx_parser *parser)
{
    if (parser->depth == WG_PTX_MAX_DEPTH)
        return wg_ptx_expected(&parser->lexer, "at most 64 nested scopes");
    parser->scopes[parser->depth++] =
        (struct wg_ptx_scope){parser->scope_count++, parser->code->count, false};
    append_verbatim(parser->code, "");
    return NULL;
}

/* Labels may be used before they are defined, so they are looked up as their scope closes. */
static void resolve_labels(struct wg_ptx_parser *parser, const struct wg_ptx_statement *statement)
{
    WG_PTX_EACH_TERM (term, statement) {
        uint32_t id = term->kind == WG_PTX_SYMBOL ? wg_ptx_find_label(parser, term->text) : 0;
        if (id) {
            struct wg_ptx_term *own = (struct wg_ptx_term *)term; /* Not shared yet. */
            own->kind = WG_PTX_TARGET;
            own->id = id;
            own->text = NULL;
        }
    }
}

static void close_scope(struct wg_ptx_parser *parser)
{
    struct wg_ptx_code *code = parser->code;
    const struct wg_ptx_scope *scope = &parser->scopes[parser->depth - 1];
    for (size_t i = scope->first_statement; i < code->count; i++)
        resolve_labels(parser, &code->statements[i]);
    if (--parser->depth > 0 && scope->has_variables) {
        code->statements[scope->first_statement].text = "{";
        append_verbatim(code, "}");
    }
}

static struct wg_error *parse_registers(struct wg_ptx_parser *parser)
{
    struct wg_ptx_lexer *lexer = &parser->lexer;
    const char *begin = lexer->text, *end = begin;
    for (; lexer->token == WG_PTX_DIRECTIVE; wg_ptx_next(lexer))
        end = lexer->text + lexer->length;
    const char *type = wg_arena_string(&parser->code->arena, begin, (size_t)(end - begin));
    do {
        struct wg_ptx_lexer name = *lexer;
        int64_t range = 0;
        if (name.token != WG_PTX_WORD || !*type)
            return wg_ptx_expected(lexer, "a register's type and name");
        wg_ptx_next(lexer);
        if (wg_ptx_accept(lexer, "<") &&
            !(wg_ptx_accept_integer(lexer, &range) && wg_ptx_accept(lexer, ">")))
            return wg_ptx_expected(lexer, "a number of registers");
        wg_ptx_declare_register(parser, name.text, name.length, type, range);
    } while (wg_ptx_accept(lexer, ","));
    return wg_ptx_accept(lexer, ";") ? NULL : wg_ptx_expected(lexer, "';'");
}

static void parse_location(struct wg_ptx_parser *parser)
{
    struct wg_ptx_lexer *lexer = &parser->lexer;
    int64_t numbers[3] = {0};
    for (size_t i = 0; i < 3; i++)
        wg_ptx_accept_integer(lexer, &numbers[i]);
    parser->file = (uint32_t)numbers[0];
    parser->line = (uint32_t)numbers[1];
    parser->column = (uint32_t)numbers[2];
    if (*lexer->text == ',') /* Where it was inlined. */
        wg_ptx_next_line(lexer);
}

static struct wg_error *parse_verbatim(struct wg_ptx_parser *parser)
{
    struct wg_ptx_lexer *lexer = &parser->lexer;
    const char *begin = lexer->text;
    parser->scopes[parser->depth - 1].has_variables |= !wg_ptx_token_is(lexer, ".pragma");
    for (; *lexer->text != ';'; wg_ptx_next(lexer))
        if (lexer->token == WG_PTX_END)
            return wg_ptx_expected(lexer, "';'");
    size_t length = (size_t)(lexer->text + 1 - begin);
    append_verbatim(parser->code, wg_arena_string(&parser->code->arena, begin, length));
    wg_ptx_next(lexer);
    return NULL;
}

static struct wg_error *parse_next(struct wg_ptx_parser *parser)
{
    struct wg_ptx_lexer *lexer = &parser->lexer;
    if (parser->code->count > WG_PTX_MAX_STATEMENTS)
        return wg_error_create("the function has more than %d statements", WG_PTX_MAX_STATEMENTS);
    if (wg_ptx_accept(lexer, "{"))
        return open_scope(parser);
    if (wg_ptx_accept(lexer, ".reg"))
        return parse_registers(parser);
    if (wg_ptx_accept(lexer, "}"))
        close_scope(parser);
    else if (wg_ptx_accept(lexer, ".loc"))
        parse_location(parser);
    else if (wg_ptx_token_is(lexer, ".file"))
        wg_ptx_next_line(lexer);
    else if (lexer->token == WG_PTX_DIRECTIVE && !wg_ptx_token_is(lexer, ".branchtargets"))
        return parse_verbatim(parser);
    else if (!wg_ptx_accept(lexer, ";"))
        return wg_ptx_parse_statement(parser);
    return NULL;
}

static void drop_empty_scopes(struct wg_ptx_code *code)
{
    struct wg_ptx_statement *all = code->statements;
    size_t count = code->count;
    code->statements = NULL;
    code->count = 0;
    for (size_t i = 0; i < count; i++)
        if (all[i].kind != WG_PTX_VERBATIM || *all[i].text)
            wg_ptx_append(code, &all[i]);
    free(all);
}

static struct wg_error *parse_body(struct wg_ptx_parser *parser)
{
    wg_ptx_emit(parser->code, "^%u:", wg_ptx_new_label(parser->code));
    do {
        WG_TRY(parse_next(parser));
    } while (parser->depth > 0);
    drop_empty_scopes(parser->code);
    return NULL;
}

struct wg_error *wg_ptx_code_parse(const struct wg_ptx_module *module,
                                   const struct wg_ptx_item *item, struct wg_ptx_code **result)
{
    struct wg_ptx_code *code = wg_allocate(1, sizeof *code);
    *code = (struct wg_ptx_code){.module = module, .item = item, .label_count = 1};
    wg_ptx_new_register(code, ".pred"); /* Id 0 stands for none. */
    struct wg_ptx_parser parser = {.code = code,
                                   .lexer = wg_ptx_lexer_at(module->text, item->body, false)};
    struct wg_error *error = wg_ptx_parse_signature(code);
    if (!error)
        error = parse_body(&parser);
    wg_map_clear(&parser.names, NULL);
    if (error)
        wg_ptx_code_destroy(code);
    else
        *result = code;
    return error;
}
