#include "analyzer/cures/relayout.h"

#include "analyzer/cures/resample.h"
#include "base/memory.h"

enum { WORD_BYTES = 4 };

struct map {
    const struct wg_layout *layout;
    uint64_t start, records;
};

static struct map map_of(const struct wg_array *array, const struct wg_layout *layout)
{
    uint64_t start = array->pointer + (uint64_t)layout->start_bytes;
    uint64_t records = layout->record_bytes ? (array->end - start) / layout->record_bytes + 1 : 0;
    return (struct map){layout, start, wg_round_up(records, WG_LINE_BYTES)};
}

/* `within` is the place in the record. */
static uint64_t place(const struct map *map, int64_t record, uint64_t within)
{
    const struct wg_layout *layout = map->layout;
    if (layout->cure == WG_TRIAL_PAD)
        return map->start + layout->shift_bytes + (uint64_t)record * layout->pitch_bytes + within;
    uint64_t field = within / layout->field_bytes;
    return map->start + (field * map->records + (uint64_t)record) * layout->field_bytes +
           within % layout->field_bytes;
}

static void move_lanes(const void *context, size_t site, uint32_t warp,
                       struct wg_lane_addresses *lanes)
{
    (void)site, (void)warp;
    const struct map *map = context;
    int64_t record_bytes = map->layout->record_bytes;
    WG_EACH_LANE (lane, lanes->mask) {
        int64_t offset = wg_distance(map->start, lanes->lane[lane]);
        lanes->lane[lane] = record_bytes ? place(map, wg_floor_divide(offset, record_bytes),
                                                 wg_modulo(offset, record_bytes))
                                         : place(map, 0, offset);
    }
}

/* Records that are picked at random have no neighbours that share their history. So the sampled
 * chunks stand side by side for a small array, and that is split. */
static void split_scattered(const struct wg_kernel_analysis *analysis,
                            const struct wg_access_group *group, const struct map *map,
                            struct wg_variant *variant)
{
    struct wg_trace *trace = &variant->trace;
    int64_t record_bytes = map->layout->record_bytes;
    uint64_t last_chunk = UINT64_MAX, chunks = 0;
    wg_variant_sort_line_accesses(variant);
    for (struct wg_line_access *access = trace->line_accesses;
         access < trace->line_accesses + trace->line_access_count; access++) {
        if (analysis->groups.of_site[access->site] != group || access->words == 0)
            continue;
        uint64_t address =
            access->line * WG_LINE_BYTES + (uint64_t)WORD_BYTES * __builtin_ctz(access->words);
        chunks += address / WG_CHUNK_BYTES != last_chunk;
        last_chunk = address / WG_CHUNK_BYTES;
        int64_t within = wg_modulo(wg_distance(map->start, address), record_bytes);
        int64_t packed = (int64_t)(chunks * WG_CHUNK_BYTES + address % WG_CHUNK_BYTES) - within;
        uint64_t moved = place(map, packed / record_bytes, within);
        access->line = moved / WG_LINE_BYTES;
        access->words = 1U << moved % WG_LINE_BYTES / WORD_BYTES;
    }
}

/* Whether neighbours in the new layout are used together, as wg_resample_lines takes them to be. */
static bool gains_neighbours(const struct wg_access_group *group, const struct wg_layout *layout)
{
    if (layout->cure == WG_TRIAL_PAD)
        return group->form == WG_FORM_RUN || group->form == WG_FORM_SHORT_ROWS;
    return (group->form == WG_FORM_STRIDED || group->form == WG_FORM_CLUSTERS) &&
           group->stride_bytes % layout->record_bytes == 0;
}

/* A vector access of a whole record becomes one for each field, and a run of them moves the same
 * sectors as before. */
static bool streams_whole_records(const struct wg_access_group *group,
                                  const struct wg_layout *layout)
{
    return layout->cure != WG_TRIAL_PAD && group->form == WG_FORM_RUN &&
           group->narrowest_bytes >= layout->record_bytes;
}

void wg_relayout(const struct wg_kernel_analysis *analysis, const struct wg_layout *const *layouts,
                 struct wg_variant *variant)
{
    for (const struct wg_access_group *group = analysis->groups.items;
         group < analysis->groups.items + analysis->groups.count; group++) {
        const struct wg_layout *layout = layouts[group->array];
        if (!layout || streams_whole_records(group, layout))
            continue;
        struct map map = map_of(&analysis->arrays.items[group->array], layout);
        wg_variant_move(variant, group->sites, group->site_count, move_lanes, &map);
        if (group->form == WG_FORM_SCATTERED && layout->cure != WG_TRIAL_PAD &&
            layout->record_bytes <= WG_CHUNK_BYTES)
            split_scattered(analysis, group, &map, variant);
        for (size_t i = 0; i < group->site_count; i++)
            variant->moved_sites[group->sites[i]] = gains_neighbours(group, layout);
    }
    wg_resample_lines(analysis, variant);
}
