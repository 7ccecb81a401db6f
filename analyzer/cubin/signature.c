#include "analyzer/cubin/signature.h"

#include <stdbool.h>
#include <string.h>

#include "analyzer/source/tokens.h"
#include "base/memory.h"

enum { LONGEST_LIST_BYTES = 4096, LONGEST_NAME_BYTES = 40, MOST_CANDIDATES = 16 };

static const char SPACE[] = " \t\r\n";

struct word {
    const char *text;
    size_t length;
};

/* Without scopes and template arguments. */
static struct word plain_name(const char *kernel)
{
    const char *end = kernel + strcspn(kernel, "<"), *start = end;
    while (start > kernel && wg_is_in_word(start[-1]))
        start--;
    return (struct word){start, (size_t)(end - start)};
}

static const char *skip_comment(const char *at)
{
    if (at[1] != '*')
        return at + (at[1] == '/' ? strcspn(at, "\n") : 1);
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

/* Reads one parameter, and returns its comma or closing bracket, or else NULL. It has a name if it
 * ends in a word that is not its first. */
static const char *read_parameter(const char *at, const char *limit, struct word *name)
{
    size_t words = 0;
    bool has_default = false;
    for (int depth = 0; at < limit && *at && (depth > 0 || !strchr(",)", *at));) {
        size_t length = 0;
        while (wg_is_in_word(at[length]))
            length++;
        if (depth == 0 && !has_default && length > 0)
            *name = words++ > 0 && *at != '_' ? (struct word){at, length} : (struct word){0};
        else if (depth == 0 && !has_default && strchr("*&", *at))
            *name = (struct word){0};
        has_default |= *at == '=';
        depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
        at = length > 0 ? at + length : *at == '/' ? skip_comment(at) : at + 1;
    }
    return at < limit && *at ? at : NULL;
}

/* `at` follows the kernel's name. Returns whether a definition follows, and not a call. */
static bool read_definition(const char *at, size_t parameter_count, size_t index, struct word *name)
{
    const char *limit = at + strnlen(at, LONGEST_LIST_BYTES);
    size_t count = 0;
    at += strspn(at, SPACE);
    for (char separator = '('; at && *at == separator; separator = ',', count++) {
        struct word read = {0};
        at = read_parameter(at + 1, limit, &read);
        *name = count == index ? read : *name;
    }
    return at && *at == ')' && at[1 + strspn(at + 1, SPACE)] == '{' && count == parameter_count;
}

static const char *end_of_line(const char *at, uint32_t lines)
{
    for (; lines > 0 && *at; lines--) {
        at += strcspn(at, "\n");
        at += *at != '\0';
    }
    return at;
}

/* Returns where the kernel's name stands, or NULL. Of several overloads, it is the nearest above.
 */
static const char *find_definition(struct wg_definition definition, size_t index, struct word *name)
{
    const char *at = end_of_line(definition.source, definition.line);
    struct word kernel = plain_name(definition.kernel);
    for (int tried = 0; kernel.length > 0 && at > definition.source && tried < MOST_CANDIDATES;
         at--) {
        if (wg_is_in_word(at[-1]) || strncmp(at, kernel.text, kernel.length) != 0)
            continue;
        tried++;
        if (read_definition(at + kernel.length, definition.parameter_count, index, name))
            return name->text && name->length <= LONGEST_NAME_BYTES ? at : NULL;
    }
    return NULL;
}

char *wg_parameter_name(struct wg_definition definition, size_t index)
{
    struct word name = {0};
    return find_definition(definition, index, &name)
               ? wg_format("%.*s", (int)name.length, name.text)
               : NULL;
}

uint32_t wg_parameter_read_above(struct wg_definition definition, size_t index)
{
    enum { FURTHEST_LINES = 3 };
    struct word name = {0};
    if (!find_definition(definition, index, &name))
        return 0;
    const char *end = end_of_line(definition.source, definition.line), *use = NULL;
    for (const char *at = name.text + name.length; at < end; at++) {
        if (wg_is_in_word(at[-1]) || strncmp(at, name.text, name.length) != 0 ||
            wg_is_in_word(at[name.length]))
            continue;
        if (use || at[name.length] != '[')
            return 0;
        use = at;
    }
    for (uint32_t back = 1; use && back <= FURTHEST_LINES && back < definition.line; back++) {
        const char *line = end_of_line(definition.source, definition.line - back - 1);
        if (line <= use && use < end_of_line(line, 1))
            return memchr(line, '&', use - line) ? 0 : definition.line - back;
    }
    return 0;
}
