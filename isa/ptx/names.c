/* The scoped names of a function's registers and labels. */
#include <string.h>

#include "base/hash.h"
#include "isa/ptx/parser.h"

enum name_kind { REGISTER, RANGE, LABEL };

struct name {
    const char *type;
    int64_t range;
    uint32_t id; /* A register gets its id when it is first used. */
};

static uint64_t key_of(const struct wg_ptx_scope *scope, enum name_kind kind, const char *name,
                       size_t length)
{
    return wg_hash(WG_HASH_START + ((uint64_t)scope->number << 16) + (kind << 8), name, length);
}

static struct name *enter(struct wg_ptx_parser *parser, uint64_t key)
{
    struct name *entry = wg_map_find(parser->names, key);
    if (!entry) {
        WG_ARENA_NEW(&parser->code->arena, entry, 1);
        wg_map_add(&parser->names, key, entry);
    }
    return entry;
}

static const struct wg_ptx_scope *innermost(const struct wg_ptx_parser *parser)
{
    return &parser->scopes[parser->depth - 1];
}

void wg_ptx_declare_register(struct wg_ptx_parser *parser, const char *name, size_t length,
                             const char *type, int64_t range)
{
    *enter(parser, key_of(innermost(parser), range ? RANGE : REGISTER, name, length)) =
        (struct name){.type = type, .range = range};
}

uint32_t wg_ptx_declare_label(struct wg_ptx_parser *parser, const char *name, size_t length)
{
    struct name *entry = enter(parser, key_of(innermost(parser), LABEL, name, length));
    return entry->id = wg_ptx_new_label(parser->code);
}

/* The type of the range that holds `name`, or NULL. A range's prefix may itself end in digits. */
static const char *type_by_range(const struct wg_ptx_parser *parser,
                                 const struct wg_ptx_scope *scope, const char *name, size_t length)
{
    int64_t number = 0, unit = 1;
    for (size_t prefix = length; prefix-- > 1 && unit < INT32_MAX; unit *= 10) {
        if (name[prefix] < '0' || name[prefix] > '9')
            break;
        number += (name[prefix] - '0') * unit;
        const struct name *range = wg_map_find(parser->names, key_of(scope, RANGE, name, prefix));
        if (range && number < range->range)
            return range->type;
    }
    return NULL;
}

uint32_t wg_ptx_find_register(struct wg_ptx_parser *parser, const char *name, size_t length)
{
    for (uint32_t depth = parser->depth; depth-- > 0;) {
        const struct wg_ptx_scope *scope = &parser->scopes[depth];
        uint64_t key = key_of(scope, REGISTER, name, length);
        struct name *entry = wg_map_find(parser->names, key);
        const char *type = entry ? entry->type : type_by_range(parser, scope, name, length);
        if (!type)
            continue;
        entry = entry ? entry : enter(parser, key);
        if (!entry->id)
            *entry = (struct name){.type = type, .id = wg_ptx_new_register(parser->code, type)};
        return entry->id;
    }
    return 0;
}

uint32_t wg_ptx_find_label(const struct wg_ptx_parser *parser, const char *name)
{
    const struct name *entry =
        wg_map_find(parser->names, key_of(innermost(parser), LABEL, name, strlen(name)));
    return entry ? entry->id : 0;
}
