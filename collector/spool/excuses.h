/* Why targets came to nothing, as the collectors have noted it. */
#pragma once

#include "base/map.h"
#include "collector/spool/reader.h"

struct wg_excuses {
    struct wg_map *by_shape;
};

/* Keeps the record if it is a note. A later one on a shape replaces an earlier one. */
void wg_excuses_add(struct wg_excuses *excuses, const struct wg_record *record);

/* A clause, or NULL. */
const char *wg_excuses_find(const struct wg_excuses *excuses, uint64_t shape);
void wg_excuses_clear(struct wg_excuses *excuses);
