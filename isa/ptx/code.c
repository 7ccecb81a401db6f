#include "isa/ptx/code.h"

#include <inttypes.h>
#include <string.h>

#include "isa/ptx/opcodes.h"
#include "isa/ptx/parser.h"

void wg_ptx_code_destroy(struct wg_ptx_code *code)
{
    if (!code)
        return;
    wg_arena_clear(&code->arena);
    free(code->statements);
    free(code->registers);
    free(code);
}

struct wg_ptx_code *wg_ptx_code_derive(const struct wg_ptx_code *code)
{
    struct wg_ptx_code *derived = wg_duplicate(code, 1, sizeof *code);
    derived->statements = NULL;
    derived->registers = NULL;
    derived->count = derived->register_count = 0;
    derived->arena = NULL;
    for (size_t i = 0; i < code->register_count; i++)
        *WG_APPEND(derived->registers, derived->register_count) = code->registers[i];
    return derived;
}

uint32_t wg_ptx_new_register(struct wg_ptx_code *code, const char *type)
{
    uint32_t bits = strcmp(type, ".pred") ? wg_ptx_type_bits(type + (*type == '.')) : 1;
    *WG_APPEND(code->registers, code->register_count) = (struct wg_ptx_register){type, bits};
    return (uint32_t)code->register_count - 1;
}

uint32_t wg_ptx_new_register_like(struct wg_ptx_code *code, uint32_t id)
{
    return wg_ptx_new_register(code, code->registers[id].type);
}

uint32_t wg_ptx_new_bits(struct wg_ptx_code *code, uint32_t bits)
{
    return wg_ptx_new_register(code, bits == 16 ? ".b16" : bits == 32 ? ".b32" : ".b64");
}

uint32_t wg_ptx_new_label(struct wg_ptx_code *code)
{
    return code->label_count++;
}

void wg_ptx_emit(struct wg_ptx_code *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *text = wg_vformat(format, arguments);
    va_end(arguments);
    struct wg_ptx_parser parser = {.code = code, .lexer = wg_ptx_lexer_at(text, text, true)};
    while (parser.lexer.token != WG_PTX_END) {
        struct wg_error *error = wg_ptx_parse_statement(&parser);
        if (error) { /* Kept as it is, so that the assembler refuses this one rewrite. */
            wg_ptx_append(code, &(struct wg_ptx_statement){
                                    .kind = WG_PTX_VERBATIM,
                                    .text = wg_arena_string(&code->arena, text, strlen(text))});
            wg_error_destroy(error);
            break;
        }
    }
}

void wg_ptx_emit_move(struct wg_ptx_code *code, uint32_t to, const struct wg_ptx_term *from)
{
    uint32_t bits = code->registers[to].bits;
    if (bits == 1)
        wg_ptx_emit(code, "mov.pred #%u, %s;", to, wg_ptx_term_text(code, from));
    else
        wg_ptx_emit(code, "mov.b%u #%u, %s;", bits, to, wg_ptx_term_text(code, from));
}

void wg_ptx_emit_copy(struct wg_ptx_code *code, uint32_t to, uint32_t from)
{
    wg_ptx_emit_move(code, to, &(struct wg_ptx_term){.kind = WG_PTX_REGISTER, .id = from});
}

void wg_ptx_emit_no_unroll(struct wg_ptx_code *code)
{
    wg_ptx_append(
        code, &(struct wg_ptx_statement){.kind = WG_PTX_VERBATIM, .text = ".pragma \"nounroll\";"});
}

void wg_ptx_append(struct wg_ptx_code *code, const struct wg_ptx_statement *statement)
{
    struct wg_ptx_statement copy = *statement;
    *WG_APPEND(code->statements, code->count) = copy;
}

struct wg_ptx_term *wg_ptx_append_editable(struct wg_ptx_code *code,
                                           const struct wg_ptx_statement *statement)
{
    struct wg_ptx_term *terms =
        wg_arena_copy(&code->arena, statement->terms, statement->term_count, sizeof *terms);
    wg_ptx_append(code, statement);
    code->statements[code->count - 1].terms = terms;
    return terms;
}

static uint32_t mapped(const uint32_t *map, uint32_t id)
{
    return map && map[id] ? map[id] : id;
}

struct wg_ptx_term *wg_ptx_append_renamed(struct wg_ptx_code *code,
                                          const struct wg_ptx_statement *statement,
                                          const uint32_t *registers, const uint32_t *labels)
{
    struct wg_ptx_term *terms = wg_ptx_append_editable(code, statement);
    struct wg_ptx_statement *copy = &code->statements[code->count - 1];
    if (copy->kind == WG_PTX_LABEL)
        copy->label = mapped(labels, copy->label);
    for (uint32_t i = 0; i < copy->term_count; i++) {
        if (terms[i].kind == WG_PTX_REGISTER)
            terms[i].id = mapped(registers, terms[i].id);
        else if (terms[i].kind == WG_PTX_TARGET)
            terms[i].id = mapped(labels, terms[i].id);
    }
    return terms;
}

const char *wg_ptx_term_text(struct wg_ptx_code *code, const struct wg_ptx_term *term)
{
    if (term->kind == WG_PTX_REGISTER || term->kind == WG_PTX_TARGET)
        return wg_arena_format(&code->arena, "%c%u%s", term->kind == WG_PTX_TARGET ? '^' : '#',
                               term->id, term->text ? term->text : "");
    return term->kind == WG_PTX_INTEGER ? wg_arena_format(&code->arena, "%" PRId64, term->value)
                                        : term->text;
}

const char *wg_ptx_guard_text(struct wg_ptx_code *code, const struct wg_ptx_statement *statement)
{
    const struct wg_ptx_term *guard = wg_ptx_operand(statement, WG_PTX_GUARD);
    return guard ? wg_arena_format(&code->arena, "@%s#%u ", guard->before, guard->id) : "";
}

const struct wg_ptx_term *wg_ptx_operand(const struct wg_ptx_statement *statement, unsigned operand)
{
    WG_PTX_EACH_TERM (term, statement)
        if (term->operand == operand)
            return term;
    return NULL;
}
