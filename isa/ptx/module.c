#include "isa/ptx/module.h"

#include <string.h>

#include "base/hash.h"
#include "isa/ptx/lexer.h"

enum wg_ptx_space wg_ptx_space_named(const char *name, size_t length)
{
    static const char *const names[] = {"", "global", "const", "shared", "local", "param"};
    for (enum wg_ptx_space space = WG_PTX_GLOBAL; space <= WG_PTX_PARAM; space++) {
        size_t own = strlen(names[space]);
        if (length >= own && !memcmp(name, names[space], own) &&
            (length == own || name[own] == ':'))
            return space;
    }
    return WG_PTX_GENERIC;
}

static const char *take_token(struct wg_ptx_module *module, struct wg_ptx_lexer *lexer)
{
    const char *text = wg_arena_string(&module->arena, lexer->text, lexer->length);
    wg_ptx_next(lexer);
    return text;
}

/* A path in a .file directive escapes bytes as C does, accents in octal. */
static const char *unquote(struct wg_ptx_module *module, const struct wg_ptx_lexer *lexer)
{
    char *path = wg_arena_allocate(&module->arena, lexer->length, 1), *to = path;
    const char *end = lexer->text + lexer->length - 1;
    for (const char *at = lexer->text + 1; at < end; at++) {
        if (*at == '\\' && end - at > 3 && strspn(at + 1, "01234567") >= 3) {
            *to++ = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + at[3] - '0');
            at += 3;
        } else {
            at += *at == '\\';
            *to++ = *at;
        }
    }
    return path;
}

static struct wg_error *parse_file(struct wg_ptx_module *module, struct wg_ptx_lexer *lexer)
{
    int64_t number;
    if (!wg_ptx_accept_integer(lexer, &number) || lexer->token != WG_PTX_STRING)
        return wg_ptx_expected(lexer, "a file's number and name");
    *WG_APPEND(module->files, module->file_count) =
        (struct wg_ptx_file){(uint32_t)number, unquote(module, lexer)};
    wg_ptx_next(lexer);
    while (wg_ptx_accept(lexer, ","))
        wg_ptx_next(lexer);
    return NULL;
}

/* From an opening brace to its closing one, which stays the lexer's token. */
static struct wg_error *skip_braces(struct wg_ptx_lexer *lexer, bool *has_names)
{
    for (size_t depth = 0; lexer->token != WG_PTX_END; wg_ptx_next(lexer)) {
        *has_names |= lexer->token == WG_PTX_WORD;
        depth += *lexer->text == '{';
        if (*lexer->text == '}' && --depth == 0)
            return NULL;
    }
    return wg_ptx_expected(lexer, "'}'");
}

static void note_directive(struct wg_ptx_item *item, const struct wg_ptx_lexer *lexer)
{
    if (item->kind != WG_PTX_OTHER)
        return;
    item->space = wg_ptx_space_named(lexer->text + 1, lexer->length - 1);
    if (wg_ptx_token_is(lexer, ".entry"))
        item->kind = WG_PTX_KERNEL;
    else if (wg_ptx_token_is(lexer, ".func"))
        item->kind = WG_PTX_FUNCTION;
    else if (item->space != WG_PTX_GENERIC)
        item->kind = WG_PTX_VARIABLE;
}

static struct wg_error *parse_item(struct wg_ptx_module *module, struct wg_ptx_lexer *lexer)
{
    struct wg_ptx_item item = {.kind = WG_PTX_OTHER, .name = "", .begin = lexer->text};
    bool in_pragma = false, has_names = false;
    for (int64_t depth = 0; !item.end; wg_ptx_next(lexer)) {
        bool has_code = item.kind == WG_PTX_KERNEL || item.kind == WG_PTX_FUNCTION;
        depth += (*lexer->text == '(') - (*lexer->text == ')');
        if (lexer->token == WG_PTX_END)
            return wg_ptx_expected(lexer, "';' or a function's body");
        if (lexer->token == WG_PTX_DIRECTIVE) {
            note_directive(&item, lexer);
            in_pragma |= has_code && wg_ptx_token_is(lexer, ".pragma");
        } else if (lexer->token == WG_PTX_WORD && item.after_name) {
            has_names = true;
        } else if (lexer->token == WG_PTX_WORD && depth == 0) {
            item.name = wg_arena_string(&module->arena, lexer->text, lexer->length);
            item.after_name = lexer->text + lexer->length;
        } else if (*lexer->text == '{') {
            item.body = has_code && item.after_name ? lexer->text : NULL;
            WG_TRY(skip_braces(lexer, &has_names));
            item.end = has_code ? lexer->text + 1 : NULL;
        } else if (*lexer->text == ';') {
            item.end = in_pragma ? NULL : lexer->text + 1;
            in_pragma = false;
        }
    }
    item.holds_addresses = item.kind == WG_PTX_VARIABLE && has_names;
    *WG_APPEND(module->items, module->item_count) = item;
    return NULL;
}

static struct wg_error *parse_directive(struct wg_ptx_module *module, struct wg_ptx_lexer *lexer)
{
    if (wg_ptx_accept(lexer, ".version")) {
        module->version = take_token(module, lexer);
    } else if (wg_ptx_accept(lexer, ".target")) {
        module->target = take_token(module, lexer);
        for (; wg_ptx_accept(lexer, ","); wg_ptx_next(lexer))
            module->debug |= wg_ptx_token_is(lexer, "debug");
    } else if (wg_ptx_accept(lexer, ".address_size")) {
        if (!wg_ptx_accept(lexer, "64"))
            return wg_ptx_expected(lexer, "64-bit addresses");
    } else if (wg_ptx_accept(lexer, ".file")) {
        return parse_file(module, lexer);
    } else if (wg_ptx_token_is(lexer, ".loc")) {
        wg_ptx_next_line(lexer);
    } else if (wg_ptx_accept(lexer, ".section")) {
        wg_ptx_next(lexer);
        if (*lexer->text == '{') {
            WG_TRY(skip_braces(lexer, &(bool){false}));
            wg_ptx_next(lexer);
        }
    } else if (lexer->token == WG_PTX_DIRECTIVE) {
        return parse_item(module, lexer);
    } else if (!wg_ptx_accept(lexer, ";")) {
        return wg_ptx_expected(lexer, "a directive");
    }
    return NULL;
}

static void index_names(struct wg_ptx_module *module, bool with_body)
{
    for (size_t i = 0; i < module->item_count; i++) {
        struct wg_ptx_item *item = &module->items[i];
        uint64_t key = wg_hash(WG_HASH_START, item->name, strlen(item->name));
        if ((item->body != NULL) == with_body && !wg_map_find(module->names, key))
            wg_map_add(&module->names, key, item);
    }
}

struct wg_error *wg_ptx_module_parse(const void *text, size_t size, struct wg_ptx_module **result)
{
    if (size > WG_PTX_MAX_BYTES)
        return wg_error_create("the PTX is larger than %d MiB", WG_PTX_MAX_BYTES >> 20);
    struct wg_ptx_module *module = wg_allocate(1, sizeof *module);
    module->text = wg_allocate(size + 1, 1);
    for (size_t i = 0; i < size; i++)
        module->text[i] = ((const char *)text)[i] ? ((const char *)text)[i] : '\n';
    struct wg_ptx_lexer lexer = wg_ptx_lexer_at(module->text, module->text, false);
    struct wg_error *error = NULL;
    while (!error && lexer.token != WG_PTX_END)
        error = parse_directive(module, &lexer);
    if (!error && (!module->version || !module->target))
        error = wg_error_create("the PTX has no .version or no .target");
    if (error) {
        wg_ptx_module_destroy(module);
        return error;
    }
    index_names(module, true);
    index_names(module, false);
    *result = module;
    return NULL;
}

void wg_ptx_module_destroy(struct wg_ptx_module *module)
{
    if (!module)
        return;
    wg_map_clear(&module->names, NULL);
    wg_arena_clear(&module->arena);
    free(module->items);
    free(module->files);
    free(module->text);
    free(module);
}

const struct wg_ptx_item *wg_ptx_module_find(const struct wg_ptx_module *module, const char *name,
                                             size_t length)
{
    return wg_map_find(module->names, wg_hash(WG_HASH_START, name, length));
}

bool *wg_ptx_module_reach(const struct wg_ptx_module *module, const struct wg_ptx_item *root)
{
    bool *reached = wg_allocate(module->item_count, sizeof *reached);
    WG_AUTO_FREE size_t *pending = wg_allocate(module->item_count, sizeof *pending);
    size_t count = 1;
    pending[0] = (size_t)(root - module->items);
    reached[pending[0]] = true;
    while (count) {
        const struct wg_ptx_item *item = &module->items[pending[--count]];
        struct wg_ptx_lexer lexer = wg_ptx_lexer_at(module->text, item->begin, false);
        for (; lexer.text < item->end; wg_ptx_next(&lexer)) {
            const struct wg_ptx_item *named =
                lexer.token == WG_PTX_WORD ? wg_ptx_module_find(module, lexer.text, lexer.length)
                                           : NULL;
            if (named && !reached[named - module->items]) {
                reached[named - module->items] = true;
                pending[count++] = (size_t)(named - module->items);
            }
        }
    }
    return reached;
}

const char *wg_ptx_module_file(const struct wg_ptx_module *module, uint32_t number)
{
    for (size_t i = 0; i < module->file_count; i++)
        if (module->files[i].number == number)
            return module->files[i].path;
    return NULL;
}
