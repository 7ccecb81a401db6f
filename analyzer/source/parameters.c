#include "analyzer/source/parameters.h"

#include <string.h>

#include "analyzer/source/tokens.h"
#include "base/memory.h"

enum { LONGEST_NAME_BYTES = 40 };

struct wg_parameter_list wg_parameter_list_find(const char *source, const char *kernel,
                                                uint32_t line, size_t count)
{
    struct wg_kernel_source found;
    if (!source || !wg_kernel_source_find(source, kernel, line, &found))
        return (struct wg_parameter_list){0};
    return (struct wg_parameter_list){
        source, found.parameters, found.parameter_count == count && !found.has_pack ? count : 0};
}

char *wg_parameter_name(const struct wg_parameter_list *list, size_t index)
{
    if (index >= list->count)
        return NULL;
    struct wg_span_of_text name = list->items[index].name;
    return name.end > name.begin && name.end - name.begin <= LONGEST_NAME_BYTES
               ? wg_format("%.*s", (int)(name.end - name.begin), list->source + name.begin)
               : NULL;
}

static const char *end_of_line(const char *at, uint32_t lines)
{
    for (; lines > 0 && *at; lines--) {
        at += strcspn(at, "\n");
        at += *at != '\0';
    }
    return at;
}

uint32_t wg_parameter_read_above(const struct wg_parameter_list *list, size_t index, uint32_t line)
{
    enum { FURTHEST_LINES = 3 };
    WG_AUTO_FREE char *name = wg_parameter_name(list, index);
    if (!name)
        return 0;
    size_t length = strlen(name);
    const char *end = end_of_line(list->source, line), *use = NULL;
    for (const char *at = list->source + list->items[index].name.end; at < end; at++) {
        if (wg_is_in_word(at[-1]) || strncmp(at, name, length) != 0 || wg_is_in_word(at[length]))
            continue;
        if (use || at[length] != '[')
            return 0;
        use = at;
    }
    for (uint32_t back = 1; use && back <= FURTHEST_LINES && back < line; back++) {
        const char *start = end_of_line(list->source, line - back - 1);
        if (start <= use && use < end_of_line(start, 1))
            return memchr(start, '&', use - start) ? 0 : line - back;
    }
    return 0;
}
