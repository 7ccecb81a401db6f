/* The parser of a function's parameters and performance directives. */
#include <string.h>

#include "isa/ptx/opcodes.h"
#include "isa/ptx/parser.h"

static struct wg_error *parse_parameter(struct wg_ptx_code *code, struct wg_ptx_lexer *lexer,
                                        struct wg_ptx_parameter *parameter)
{
    int64_t alignment = 0, element_bytes = 0, elements = 1, number;
    bool pointer = false; /* An alignment after .ptr is the pointee's. */
    while (lexer->token == WG_PTX_DIRECTIVE) {
        pointer |= wg_ptx_token_is(lexer, ".ptr");
        if (wg_ptx_type_bits(lexer->text + 1))
            element_bytes = wg_ptx_type_bits(lexer->text + 1) / 8;
        bool aligns = wg_ptx_token_is(lexer, ".align");
        wg_ptx_next(lexer);
        if (aligns && wg_ptx_accept_integer(lexer, &number) && !pointer)
            alignment = number;
    }
    if (lexer->token != WG_PTX_WORD)
        return wg_ptx_expected(lexer, "a parameter's name");
    parameter->name = wg_arena_string(&code->arena, lexer->text, lexer->length);
    wg_ptx_next(lexer);
    parameter->aggregate = wg_ptx_accept(lexer, "[");
    if (parameter->aggregate) {
        wg_ptx_accept_integer(lexer, &elements);
        if (!wg_ptx_accept(lexer, "]"))
            return wg_ptx_expected(lexer, "']'");
    }
    element_bytes = element_bytes ? element_bytes : 8; /* Textures and surfaces are handles. */
    alignment = alignment > element_bytes ? alignment : element_bytes;
    if (alignment > WG_PTX_MAX_PARAMETER_BYTES || (uint64_t)elements > WG_PTX_MAX_PARAMETER_BYTES)
        return wg_ptx_expected(lexer, "parameters of at most 32 KiB");
    parameter->offset = (uint32_t)((code->parameter_bytes + alignment - 1) / alignment * alignment);
    parameter->bytes = (uint32_t)(element_bytes * elements);
    code->parameter_bytes = parameter->offset + parameter->bytes;
    if (code->parameter_bytes > WG_PTX_MAX_PARAMETER_BYTES)
        return wg_ptx_expected(lexer, "parameters of at most 32 KiB");
    return NULL;
}

static struct wg_error *parse_parameters(struct wg_ptx_code *code, struct wg_ptx_lexer *lexer)
{
    WG_AUTO_FREE struct wg_ptx_parameter *parameters = NULL;
    uint32_t count = 0;
    while (*lexer->text != ')') {
        if (count && !wg_ptx_accept(lexer, ","))
            return wg_ptx_expected(lexer, "',' or ')'");
        WG_TRY(parse_parameter(code, lexer, WG_APPEND(parameters, count)));
    }
    code->parameters = wg_arena_copy(&code->arena, parameters, count, sizeof *parameters);
    code->parameter_count = count;
    code->signature_end = lexer->text + 1;
    wg_ptx_next(lexer);
    return NULL;
}

static void parse_numbers(struct wg_ptx_lexer *lexer, uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t number = 1;
        wg_ptx_accept_integer(lexer, &number);
        numbers[i] = (uint32_t)number;
        wg_ptx_accept(lexer, ",");
    }
}

struct wg_error *wg_ptx_parse_signature(struct wg_ptx_code *code)
{
    const struct wg_ptx_item *item = code->item;
    struct wg_ptx_lexer lexer = wg_ptx_lexer_at(code->module->text, item->after_name, false);
    code->signature_end = item->after_name;
    if (wg_ptx_accept(&lexer, "("))
        WG_TRY(parse_parameters(code, &lexer));
    struct wg_ptx_bounds *bounds = &code->bounds;
    char *others = wg_arena_allocate(&code->arena, 2, (size_t)(item->body - item->after_name) + 1);
    bounds->others = others;
    while (lexer.text < item->body) {
        if (wg_ptx_accept(&lexer, ".maxntid")) {
            parse_numbers(&lexer, bounds->max_block, 3);
        } else if (wg_ptx_accept(&lexer, ".reqntid")) {
            parse_numbers(&lexer, bounds->required_block, 3);
        } else if (wg_ptx_accept(&lexer, ".minnctapersm")) {
            parse_numbers(&lexer, &bounds->min_blocks, 1);
        } else if (wg_ptx_accept(&lexer, ".maxnreg")) {
            parse_numbers(&lexer, &bounds->max_registers, 1);
        } else {
            bounds->clustered |= memmem(lexer.text, lexer.length, "cluster", 7) != NULL;
            others = mempcpy(others, lexer.text, lexer.length);
            *others++ = ' ';
            wg_ptx_next(&lexer);
        }
    }
    return NULL;
}
