/* An arena: many small allocations that are released together. An empty one is NULL. */
#pragma once

#include <stddef.h>

#include "base/memory.h"

struct wg_arena;

WG_NEVER_NULL void *wg_arena_allocate(struct wg_arena **arena, size_t count, size_t size); /* 0s. */
WG_NEVER_NULL void *wg_arena_copy(struct wg_arena **arena, const void *items, size_t count,
                                  size_t size);
WG_NEVER_NULL char *wg_arena_string(struct wg_arena **arena, const char *text, size_t length);
WG_NEVER_NULL char *wg_arena_format(struct wg_arena **arena, const char *format, ...) WG_PRINTF(2);
void wg_arena_clear(struct wg_arena **arena);

#define WG_ARENA_NEW(arena, pointer, count)                                                        \
    ((pointer) = wg_arena_allocate((arena), (count), sizeof *(pointer)))
