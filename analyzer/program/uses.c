#include "analyzer/program/uses.h"

#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "base/memory.h"

/* Equal in every process that allocates alike. */
static uint64_t allocation_key(const struct wg_region *region)
{
    if (!region)
        return 0;
    uint64_t key = wg_hash(WG_HASH_START, &region->size, sizeof region->size);
    return region->name ? wg_hash(key, region->name, strlen(region->name))
                        : wg_hash(key, &region->ordinal, sizeof region->ordinal);
}

/* The array that an earlier launch had in this one's place, as where two buffers trade roles at
 * every step. WG_NO_ARRAY if there is none. */
static size_t find_partner(const struct wg_kernel_analysis *analysis, const struct wg_array *array)
{
    const struct wg_recording *recording = &analysis->recorded->recording;
    for (size_t i = 0; i < recording->predecessor_count && array->argument_offset >= 0; i++) {
        const struct wg_predecessor *earlier = &recording->predecessors[i];
        if (earlier->launched != analysis->recorded->class ||
            (size_t)array->argument_offset + sizeof(uint64_t) > earlier->arguments.size)
            continue;
        uint64_t pointer;
        memcpy(&pointer, earlier->arguments.bytes + array->argument_offset, sizeof pointer);
        for (size_t k = 0; k < analysis->arrays.count; k++)
            if (pointer != array->pointer && pointer == analysis->arrays.items[k].pointer)
                return k;
    }
    return WG_NO_ARRAY;
}

/* 0 if the site's address is no sum of steps along the launch's axes. */
static uint64_t hash_steps(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_geometry *geometry = analysis->geometry;
    const struct wg_steps *steps = &analysis->walks[site].steps;
    uint64_t hash = wg_hash(WG_HASH_START, geometry->grid, sizeof geometry->grid);
    hash = wg_hash(hash, geometry->block, sizeof geometry->block);
    for (int axis = 0; axis < WG_AXES; axis++) {
        uint32_t extent = axis == WG_LOOP     ? 1
                          : axis < WG_BLOCK_X ? geometry->block[axis]
                                              : geometry->grid[axis - WG_BLOCK_X];
        int64_t step = wg_step_bytes(steps, axis);
        if (extent > 1 && step == 0)
            return 0;
        hash = wg_hash(hash, &step, sizeof step);
    }
    return hash;
}

static void map_threads(const struct wg_kernel_analysis *analysis, size_t array,
                        struct wg_array_use *use)
{
    struct wg_mapping mapping = {.first = UINT64_MAX};
    const struct wg_request_index *by_site = &analysis->by_site;
    for (const struct wg_access_group *group = analysis->groups.items;
         group < analysis->groups.items + analysis->groups.count; group++) {
        if (group->array != array)
            continue;
        if (mapping.steps || group->form == WG_FORM_UNSAMPLED)
            return;
        for (size_t i = 0; i < group->site_count; i++) {
            size_t site = group->sites[i];
            const struct wg_steps *steps = &analysis->walks[site].steps;
            uint64_t hash = hash_steps(analysis, site);
            if (hash == 0 || (mapping.steps && hash != mapping.steps))
                return;
            uint64_t place = wg_steps_constant(steps, analysis->geometry, analysis->trace,
                                               by_site->items[by_site->starts[site]]) -
                             use->address;
            if (i == 0 || place != mapping.last)
                mapping.places = wg_hash(mapping.places, &place, sizeof place);
            mapping.steps = hash;
            mapping.first = MIN(mapping.first, place);
            mapping.last = MAX(mapping.last, place);
            mapping.lane_bytes = wg_step_bytes(steps, wg_lane_axis(analysis->geometry));
        }
    }
    use->mapping = mapping;
}

static void list_earlier_launches(const struct wg_recording *recording,
                                  struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < recording->predecessor_count && recording->predecessors[i].launched;
         i++) {
        const struct wg_predecessor *before = &recording->predecessors[i];
        size_t words = before->arguments.size / sizeof(uint64_t);
        *WG_APPEND(kernel->earlier, kernel->earlier_count) = (struct wg_earlier_launch){
            before->launched, wg_duplicate(before->arguments.bytes, words, sizeof(uint64_t)),
            words};
    }
}

void wg_list_array_uses(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    list_earlier_launches(&analysis->recorded->recording, kernel);
    kernel->use_count = analysis->arrays.count;
    kernel->uses = wg_allocate(kernel->use_count, sizeof *kernel->uses);
    for (size_t i = 0; i < kernel->use_count; i++) {
        const struct wg_array *array = &analysis->arrays.items[i];
        uint64_t address = array->region ? array->region->address : 0;
        kernel->uses[i] = (struct wg_array_use){
            .name = wg_format("%s", array->name),
            .parameter = array->parameter ? wg_format("%s", array->parameter) : NULL,
            .argument_offset = array->argument_offset,
            .allocation = allocation_key(array->region),
            .address = address,
            .pointer = array->pointer - address,
            .begin = array->begin - address,
            .end = array->end - address,
            .partner = find_partner(analysis, array),
            .footprint_bytes = wg_trace_footprint_bytes(analysis->trace, array->begin, array->end),
        };
        map_threads(analysis, i, &kernel->uses[i]);
    }
    for (size_t i = 0; i < analysis->trace->site_count; i++) {
        if (analysis->arrays.of_site[i] == WG_NO_ARRAY)
            continue;
        struct wg_array_use *use = &kernel->uses[analysis->arrays.of_site[i]];
        const struct wg_site *site = &analysis->trace->sites[i];
        use->is_read |= site->access != WG_ACCESS_STORE;
        use->is_written |= wg_site_writes(site);
        *(wg_site_writes(site) ? &use->dram_write_bytes : &use->dram_read_bytes) +=
            analysis->traffic[i].dram_bytes;
    }
}
