#include "isa/ptx/arena.h"

#include <string.h>

enum { PAGE_BYTES = 32 << 10, ALIGNMENT = 8 };

struct wg_arena {
    struct wg_arena *previous;
    size_t used, size;
    char bytes[];
};

void *wg_arena_allocate(struct wg_arena **arena, size_t count, size_t size)
{
    size_t bytes = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct wg_arena *page = *arena;
    if (!page || page->size - page->used < bytes) {
        size_t room = bytes > PAGE_BYTES ? bytes : PAGE_BYTES;
        page = wg_allocate(1, sizeof *page + room);
        page->previous = *arena;
        page->size = room;
        *arena = page;
    }
    page->used += bytes;
    return page->bytes + page->used - bytes;
}

void *wg_arena_copy(struct wg_arena **arena, const void *items, size_t count, size_t size)
{
    void *copy = wg_arena_allocate(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *wg_arena_string(struct wg_arena **arena, const char *text, size_t length)
{
    return memcpy(wg_arena_allocate(arena, length + 1, 1), text, length);
}

char *wg_arena_format(struct wg_arena **arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *text = wg_vformat(format, arguments);
    va_end(arguments);
    return wg_arena_string(arena, text, strlen(text));
}

void wg_arena_clear(struct wg_arena **arena)
{
    while (*arena) {
        struct wg_arena *page = *arena;
        *arena = page->previous;
        free(page);
    }
}
