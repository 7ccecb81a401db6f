/* The parser of labels and instructions. */
#include <string.h>

#include "isa/ptx/opcodes.h"
#include "isa/ptx/parser.h"

enum { MAX_TERMS = 600, MAX_MARKS = 30, MAX_OPCODE = 250 };

struct operands {
    struct wg_ptx_term terms[MAX_TERMS];
    uint32_t count;
    char marks[MAX_MARKS + 1]; /* Those seen since the last term. */
    size_t mark_count;
    int nesting;
    unsigned operand;
    bool address;
};

/* The id in #12 or ^12, or 0 if there is no such register or label. */
static uint32_t placeholder_id(const struct wg_ptx_lexer *lexer, size_t limit)
{
    unsigned long id = strtoul(lexer->text + 1, NULL, 10);
    return id < limit ? (uint32_t)id : 0;
}

static struct wg_ptx_term parse_name(struct wg_ptx_parser *parser)
{
    struct wg_ptx_lexer *lexer = &parser->lexer;
    struct wg_ptx_code *code = parser->code;
    const char *dot = memchr(lexer->text, '.', lexer->length);
    size_t stem = dot ? (size_t)(dot - lexer->text) : lexer->length;
    struct wg_ptx_term term = {.kind = *lexer->text == '^' ? WG_PTX_TARGET : WG_PTX_REGISTER};
    if (*lexer->text == '^')
        term.id = placeholder_id(lexer, code->label_count);
    else if (*lexer->text == '#')
        term.id = placeholder_id(lexer, code->register_count);
    else
        term.id = wg_ptx_find_register(parser, lexer->text, stem);
    if (!term.id) {
        term.kind = WG_PTX_SYMBOL;
        term.text = wg_arena_string(&code->arena, lexer->text, lexer->length);
    } else if (dot) {
        term.text = wg_arena_string(&code->arena, dot, lexer->length - stem);
    }
    wg_ptx_next(lexer);
    struct wg_ptx_lexer ahead = *lexer;
    if ((wg_ptx_accept(&ahead, "+") || *ahead.text == '-') &&
        wg_ptx_accept_integer(&ahead, &term.value))
        *lexer = ahead;
    return term;
}

static const char *take_marks(struct wg_ptx_code *code, struct operands *operands)
{
    size_t count = operands->mark_count;
    operands->mark_count = 0;
    if (count == 0 || (count == 1 && operands->marks[0] == ','))
        return count ? "," : "";
    return wg_arena_string(&code->arena, operands->marks, count);
}

static struct wg_error *parse_mark(struct wg_ptx_lexer *lexer, struct operands *operands)
{
    char mark = *lexer->text;
    operands->nesting += (strchr("[{(", mark) != NULL) - (strchr("]})", mark) != NULL);
    operands->operand += mark == ',' && operands->nesting == 0;
    if (mark == '[' || mark == ']')
        operands->address = mark == '[';
    if (!strchr("[]{}(),|!-+~*/<>&=?:", mark) || operands->nesting < 0 ||
        operands->mark_count == MAX_MARKS || operands->operand >= WG_PTX_GUARD)
        return wg_ptx_expected(lexer, "an operand or ';'");
    operands->marks[operands->mark_count++] = mark;
    wg_ptx_next(lexer);
    return NULL;
}

static struct wg_error *parse_operands(struct wg_ptx_parser *parser, struct operands *operands)
{
    struct wg_ptx_lexer *lexer = &parser->lexer;
    while (!wg_ptx_accept(lexer, ";")) {
        struct wg_ptx_term term = {.kind = WG_PTX_INTEGER};
        if (lexer->token == WG_PTX_END || operands->count == MAX_TERMS - 1)
            return wg_ptx_expected(lexer, "';'");
        if (lexer->token == WG_PTX_WORD) {
            term = parse_name(parser);
        } else if (wg_ptx_accept_integer(lexer, &term.value)) {
            term.kind = WG_PTX_INTEGER;
        } else if (lexer->token == WG_PTX_MARK) {
            WG_TRY(parse_mark(lexer, operands));
            continue;
        } else {
            term.kind = WG_PTX_LITERAL;
            term.text = wg_arena_string(&parser->code->arena, lexer->text, lexer->length);
            wg_ptx_next(lexer);
        }
        term.operand = (uint8_t)operands->operand;
        term.address = operands->address;
        term.before = take_marks(parser->code, operands);
        operands->terms[operands->count++] = term;
    }
    return NULL;
}

/* An opcode may have blanks between its modifiers. */
static struct wg_error *parse_opcode(struct wg_ptx_parser *parser, const char **opcode)
{
    struct wg_ptx_lexer *lexer = &parser->lexer;
    if (lexer->token != WG_PTX_WORD && lexer->token != WG_PTX_DIRECTIVE)
        return wg_ptx_expected(lexer, "an instruction");
    char text[MAX_OPCODE];
    size_t length = 0;
    do {
        if (length + lexer->length > sizeof text)
            return wg_ptx_expected(lexer, "a shorter opcode");
        memcpy(text + length, lexer->text, lexer->length);
        length += lexer->length;
        wg_ptx_next(lexer);
    } while (lexer->token == WG_PTX_DIRECTIVE);
    *opcode = wg_arena_string(&parser->code->arena, text, length);
    return NULL;
}

static struct wg_error *parse_guard(struct wg_ptx_parser *parser, struct wg_ptx_term *guard)
{
    if (!wg_ptx_accept(&parser->lexer, "@"))
        return NULL;
    bool negated = wg_ptx_accept(&parser->lexer, "!");
    struct wg_ptx_lexer at = parser->lexer;
    if (at.token == WG_PTX_WORD)
        *guard = parse_name(parser);
    if (!guard->id || guard->kind != WG_PTX_REGISTER)
        return wg_ptx_expected(&at, "a declared predicate");
    guard->operand = WG_PTX_GUARD;
    guard->before = negated ? "!" : "";
    return NULL;
}

static void append_label(struct wg_ptx_code *code, uint32_t label)
{
    wg_ptx_append(code,
                  &(struct wg_ptx_statement){.kind = WG_PTX_LABEL, .text = "", .label = label});
}

static struct wg_error *parse_instruction(struct wg_ptx_parser *parser)
{
    struct wg_ptx_statement statement = {
        .text = "", .file = parser->file, .line = parser->line, .column = parser->column};
    struct wg_ptx_term guard = {0};
    struct operands operands; /* Its terms are too many to clear for each instruction. */
    memset(&operands.count, 0, sizeof operands - offsetof(struct operands, count));
    WG_TRY(parse_guard(parser, &guard));
    WG_TRY(parse_opcode(parser, &statement.text));
    WG_TRY(parse_operands(parser, &operands));
    statement.after = take_marks(parser->code, &operands);
    statement.terms = operands.terms;
    statement.term_count = operands.count;
    statement.effects = wg_ptx_classify(&statement);
    for (uint32_t i = 0; i < operands.count; i++) {
        struct wg_ptx_term *term = &operands.terms[i];
        term->written = term->operand == 0 && !term->address && statement.effects & WG_PTX_RESULT;
    }
    if (guard.id)
        operands.terms[statement.term_count++] = guard;
    wg_ptx_append_editable(parser->code, &statement);
    if (statement.effects & (WG_PTX_BRANCHES | WG_PTX_ENDS))
        append_label(parser->code, wg_ptx_new_label(parser->code));
    return NULL;
}

struct wg_error *wg_ptx_parse_statement(struct wg_ptx_parser *parser)
{
    struct wg_ptx_lexer *lexer = &parser->lexer, ahead = *lexer;
    wg_ptx_next(&ahead);
    if (lexer->token != WG_PTX_WORD || !wg_ptx_accept(&ahead, ":"))
        return parse_instruction(parser);
    uint32_t label = 0;
    if (lexer->placeholders)
        label = placeholder_id(lexer, parser->code->label_count);
    else
        label = wg_ptx_declare_label(parser, lexer->text, lexer->length);
    append_label(parser->code, label);
    *lexer = ahead;
    return NULL;
}
