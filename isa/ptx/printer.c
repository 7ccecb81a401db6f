/* Prints a function, with the rest of its module as far as it is needed. */
#include <inttypes.h>
#include <string.h>

#include "isa/ptx/lexer.h"
#include "isa/ptx/opcodes.h"

static void print_term(FILE *out, const struct wg_ptx_term *term)
{
    fputs(*term->before ? term->before : " ", out);
    if (term->kind == WG_PTX_INTEGER) {
        fprintf(out, "%" PRId64, term->value);
        return;
    }
    if (term->kind == WG_PTX_REGISTER)
        fprintf(out, "%%wg%u", term->id);
    else if (term->kind == WG_PTX_TARGET)
        fprintf(out, "$wg%u", term->id);
    if (term->text)
        fputs(term->text, out);
    if (term->value)
        fprintf(out, "+%" PRId64, term->value);
}

static void print_instruction(FILE *out, const struct wg_ptx_statement *statement)
{
    const struct wg_ptx_term *guard = wg_ptx_operand(statement, WG_PTX_GUARD);
    if (guard)
        fprintf(out, "@%s%%wg%u ", guard->before, guard->id);
    fputs(statement->text, out);
    if (statement->term_count && *statement->terms[0].before)
        fputc(' ', out);
    WG_PTX_EACH_TERM (term, statement)
        if (term != guard)
            print_term(out, term);
    fprintf(out, "%s;\n", statement->after);
}

static void print_bounds(FILE *out, const struct wg_ptx_bounds *bounds)
{
    const uint32_t *most = bounds->max_block, *required = bounds->required_block;
    if (most[0])
        fprintf(out, ".maxntid %u, %u, %u\n", most[0], most[1], most[2]);
    if (required[0])
        fprintf(out, ".reqntid %u, %u, %u\n", required[0], required[1], required[2]);
    if (bounds->min_blocks)
        fprintf(out, ".minnctapersm %u\n", bounds->min_blocks);
    if (bounds->max_registers)
        fprintf(out, ".maxnreg %u\n", bounds->max_registers);
    fprintf(out, "%s\n", bounds->others);
}

/* Rewrites leave branches to the very next statement, which would end a block for nothing. */
static bool is_idle_branch(const struct wg_ptx_code *code, size_t at)
{
    const struct wg_ptx_statement *branch = &code->statements[at];
    if (!wg_ptx_is(branch, "bra") || branch->term_count != 1)
        return false;
    for (at++; at < code->count && code->statements[at].kind == WG_PTX_LABEL; at++)
        if (code->statements[at].label == branch->terms[0].id)
            return !wg_ptx_has(branch, "uni");
    return false;
}

/* Only the labels in use are printed, since the assembler makes a block of every one. */
static bool *labels_in_use(const struct wg_ptx_code *code)
{
    bool *used = wg_allocate(code->label_count, sizeof *used);
    for (size_t i = 0; i < code->count; i++) {
        WG_PTX_EACH_TERM (term, &code->statements[i])
            if (term->kind == WG_PTX_TARGET && !is_idle_branch(code, i))
                used[term->id] = true;
    }
    return used;
}

static void print_function(FILE *out, const struct wg_ptx_code *code)
{
    fprintf(out, "%.*s\n", (int)(code->signature_end - code->item->begin), code->item->begin);
    print_bounds(out, &code->bounds);
    fputs("{\n", out);
    for (size_t id = 1; id < code->register_count; id++)
        fprintf(out, ".reg %s %%wg%zu;\n", code->registers[id].type, id);
    WG_AUTO_FREE bool *used = labels_in_use(code);
    for (size_t i = 0; i < code->count; i++) {
        const struct wg_ptx_statement *statement = &code->statements[i];
        if (is_idle_branch(code, i))
            continue;
        if (statement->kind == WG_PTX_INSTRUCTION)
            print_instruction(out, statement);
        else if (statement->kind == WG_PTX_VERBATIM)
            fprintf(out, "%s\n", statement->text);
        else if (used[statement->label] ||
                 (i + 1 < code->count && !strncmp(statement[1].text, ".call", 5)) ||
                 (i + 1 < code->count && !strcmp(statement[1].text, ".branchtargets")))
            fprintf(out, "$wg%u:\n", statement->label);
    }
    fputs("}\n", out);
}

/* Leaves out the .loc directives, which refer to debugging sections. */
static void print_item(FILE *out, const struct wg_ptx_module *module,
                       const struct wg_ptx_item *item)
{
    const char *from = item->begin;
    struct wg_ptx_lexer lexer = wg_ptx_lexer_at(module->text, from, false);
    while (item->body && lexer.text < item->end) {
        if (wg_ptx_token_is(&lexer, ".loc")) {
            fwrite(from, 1, (size_t)(lexer.text - from), out);
            wg_ptx_next_line(&lexer);
            from = lexer.text;
        } else {
            wg_ptx_next(&lexer);
        }
    }
    fprintf(out, "%.*s\n", from < item->end ? (int)(item->end - from) : 0, from);
}

char *wg_ptx_code_print(const struct wg_ptx_code *code)
{
    const struct wg_ptx_module *module = code->module;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return wg_format("%s", "");
    fprintf(out, ".version %s\n.target %s\n.address_size 64\n%s\n", module->version, module->target,
            code->variables ? code->variables : "");
    WG_AUTO_FREE bool *reached = wg_ptx_module_reach(module, code->item);
    for (const struct wg_ptx_item *item = module->items; item < module->items + module->item_count;
         item++) {
        const struct wg_ptx_item *named =
            wg_ptx_module_find(module, item->name, strlen(item->name));
        if (item == code->item)
            print_function(out, code);
        else if (!*item->name || (named && reached[named - module->items]))
            print_item(out, module, item);
    }
    fclose(out);
    return text;
}
