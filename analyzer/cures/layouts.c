#include "analyzer/cures/layouts.h"

#include <stdlib.h>
#include <sys/param.h>

struct transposition {
    const struct wg_trace *trace;
    uint64_t from, to; /* The first field of record 0, before and after. */
    int64_t record_bytes;
    uint64_t element_bytes; /* If that is more than an access is wide. */
    uint64_t records;       /* Room in each field's array. */
    uint64_t skew_bytes;    /* Added to the length of each field's array. */
    /* Per site, or NULL if a site may use several fields. */
    const struct wg_walk *walks;
};

/* Rows with a pitch of their own, and separate allocations, are no whole number of records apart. A
 * site then seems to use another field. The programmer would give the new rows aligned starts. */
static bool is_in_padded_row(const struct transposition *map, size_t site, uint64_t address)
{
    return map->walks && wg_distance(map->walks[site].origin, address) % map->record_bytes != 0;
}

static void transpose(const void *context, size_t site, uint32_t warp,
                      struct wg_lane_addresses *lanes)
{
    (void)warp;
    const struct transposition *map = context;
    uint64_t width = MAX(1, MAX(map->trace->sites[site].width_bytes, map->element_bytes));
    uint64_t previous = 0, moved = 0;
    bool is_first = true;
    WG_EACH_LANE (lane, lanes->mask) {
        uint64_t address = lanes->lane[lane];
        /* Dividing only where the stride breaks makes this several times as fast. */
        if (!is_first && address - previous == (uint64_t)map->record_bytes) {
            moved += width;
        } else {
            int64_t offset = wg_distance(map->from, address);
            uint64_t field = wg_modulo(offset, map->record_bytes);
            uint64_t within = map->element_bytes ? field % map->element_bytes : 0;
            moved = map->to + (field - within) * map->records + within +
                    field / width * map->skew_bytes +
                    (uint64_t)wg_floor_divide(offset, map->record_bytes) * width;
            if (is_in_padded_row(map, site, address))
                moved -= (moved - lane * width) % (WG_LANES * width);
        }
        is_first = false;
        previous = address;
        lanes->lane[lane] = moved;
    }
}

static struct transposition plan(const struct wg_kernel_analysis *analysis,
                                 const struct wg_access_group *group)
{
    uint64_t span = group->highest_address - group->lowest_address;
    return (struct transposition){
        .trace = analysis->trace,
        .record_bytes = group->stride_bytes,
        .records = wg_round_up(span / (uint64_t)group->stride_bytes + 2, WG_LINE_BYTES),
    };
}

void wg_layout_split(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                     struct wg_variant *variant)
{
    /* A programmer would let most warps start on a line; stencil neighbours stay beside them. */
    uint64_t pointer = analysis->arrays.items[group->array].pointer;
    struct wg_votes first_records = {0};
    for (size_t i = 0; i < group->site_count; i++) {
        const struct wg_walk *walk = &analysis->walks[group->sites[i]];
        int64_t record = wg_floor_divide(wg_distance(pointer, walk->origin), group->stride_bytes);
        wg_vote(&first_records, wg_modulo(record + (walk->stride_bytes < 0), WG_LANES));
    }
    struct transposition map = plan(analysis, group);
    map.from = pointer + (uint64_t)(wg_votes_winner(&first_records).value * group->stride_bytes);
    map.walks = group->filler == WG_FILLED_BY_LOOP ? NULL : analysis->walks;
    map.to = pointer / WG_CHUNK_BYTES * WG_CHUNK_BYTES;
    wg_variant_move(variant, group->sites, group->site_count, transpose, &map);
}

/* The element that a warp would start on: the first that is stored. Of loads it is the aligned one
 * that is nearest to the middle, which is where a stencil has its centre. */
static uint64_t first_element(const struct wg_kernel_analysis *analysis,
                              const struct wg_access_group *group)
{
    uint64_t first = 0;
    int64_t least = INT64_MAX, count = (int64_t)group->site_count;
    for (int64_t i = 0; i < count; i++) {
        const struct wg_site *site = &analysis->trace->sites[group->sites[i]];
        if (wg_site_writes(site))
            return site->lowest_address;
        int64_t rank = llabs(i - count / 2) + (site->lowest_address % WG_SECTOR_BYTES ? count : 0);
        first = rank < least ? site->lowest_address : first;
        least = MIN(rank, least);
    }
    return first;
}

uint64_t wg_turned_stride(const struct wg_access_group *group)
{
    if (group->filler != WG_FILLED_BY_THREADS || group->filling_axis == WG_AXES)
        return 0;
    uint64_t step = llabs(wg_step_bytes(&group->steps, group->filling_axis));
    /* 2, 4 or 8 neighbours that fill the step may be a thread's share of a plain array. */
    bool is_share = step <= group->field_bytes && powerof2(group->field_count);
    return step > group->widest_bytes && !is_share && (uint64_t)group->stride_bytes % step == 0
               ? step
               : 0;
}

void wg_layout_turn(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                    struct wg_variant *variant)
{
    struct transposition map = plan(analysis, group);
    map.from = map.to = first_element(analysis, group);
    map.element_bytes = wg_turned_stride(group);
    map.skew_bytes = (uint64_t)group->stride_bytes % WG_LINE_BYTES;
    wg_variant_move(variant, group->sites, group->site_count, transpose, &map);
}

struct packing {
    const struct wg_trace *trace;
    uint64_t from;
    bool is_interleaving;
};

static void pack(const void *context, size_t site, uint32_t warp, struct wg_lane_addresses *lanes)
{
    (void)warp;
    const struct packing *map = context;
    uint64_t width = map->trace->sites[site].width_bytes, sorted[WG_LANES];
    uint64_t leader = lanes->lane[__builtin_ctz(lanes->mask)];
    uint32_t count = wg_lanes_sort(lanes, sorted);
    /* Interleaved, each element of the leading thread has those of the other lanes beside it. */
    uint64_t start = map->is_interleaving ? map->from + (leader - map->from) * WG_LANES : leader;
    start -= start % (width * WG_LANES);
    WG_EACH_LANE (lane, lanes->mask) {
        uint32_t rank = 0;
        while (rank + 1 < count && sorted[rank] != lanes->lane[lane])
            rank++;
        lanes->lane[lane] = start + (map->is_interleaving ? lane : rank) * width;
    }
}

void wg_layout_pack(const struct wg_access_group *group, struct wg_variant *variant)
{
    struct packing map = {&variant->trace, group->lowest_address,
                          group->filler == WG_FILLED_BY_LOOP};
    wg_variant_move(variant, group->sites, group->site_count, pack, &map);
}
