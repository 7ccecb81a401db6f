#include "collector/spool/excuses.h"

#include "base/memory.h"

void wg_excuses_add(struct wg_excuses *excuses, const struct wg_record *record)
{
    if (record->type != WG_RECORD_NOTE)
        return;
    uint64_t shape = ((const struct wg_spool_note *)record->head)->shape;
    char **clause = wg_map_find(excuses->by_shape, shape);
    if (!clause)
        wg_map_add(&excuses->by_shape, shape, clause = wg_allocate(1, sizeof *clause));
    free(*clause);
    *clause = wg_record_text(record);
}

const char *wg_excuses_find(const struct wg_excuses *excuses, uint64_t shape)
{
    char *const *clause = wg_map_find(excuses->by_shape, shape);
    return clause ? *clause : NULL;
}

static void destroy_clause(void *clause)
{
    free(*(char **)clause);
    free(clause);
}

void wg_excuses_clear(struct wg_excuses *excuses)
{
    wg_map_clear(&excuses->by_shape, destroy_clause);
}
