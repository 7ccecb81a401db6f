#include "analyzer/accesses/arrays.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/cubin/names.h"
#include "base/memory.h"

/* Outside every known region, how far from an access a value may be and still be its pointer. */
static const uint64_t STRAY_REACH_BYTES = 1ULL << 32;

struct pointer {
    uint64_t value;
    const struct wg_region *region;
    size_t argument;
    uint32_t offset; /* In the argument bytes. */
};

static const struct wg_region *region_of(const struct wg_recording *recording, uint64_t address)
{
    size_t low = 0, high = recording->region_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (recording->regions[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct wg_region *region = low ? &recording->regions[low - 1] : NULL;
    return region && address - region->address < region->size ? region : NULL;
}

/* Any aligned word may be a pointer, also inside a struct that is passed by value. */
static struct pointer *list_pointers(const struct wg_recording *recording, size_t *count)
{
    const struct wg_arguments *arguments = &recording->arguments;
    struct pointer *pointers = NULL;
    uint64_t value, at = 0;
    *count = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        uint64_t start = arguments->layout[i].offset, end = start + arguments->layout[i].size;
        start = (start + sizeof value - 1) / sizeof value * sizeof value;
        for (at = start > at ? start : at;
             at + sizeof value <= end && at + sizeof value <= arguments->size; at += sizeof value) {
            memcpy(&value, arguments->bytes + at, sizeof value);
            if (value != 0)
                *WG_APPEND(pointers, *count) =
                    (struct pointer){value, region_of(recording, value), i, (uint32_t)at};
        }
    }
    return pointers;
}

/* Smaller is likelier. A pointer may be offset into its array, so one inside the site's span beats
 * one as far below it; but not one that is far nearer. Those above the span come last. */
static double distance(const struct pointer *pointer, const struct wg_site *site)
{
    const double below_factor = 64, last_tier = 0x1p52;
    if (pointer->value < site->lowest_address)
        return below_factor * (double)(site->lowest_address - pointer->value);
    return (pointer->value > site->highest_address ? last_tier : 0) +
           (double)(pointer->value - site->lowest_address);
}

static const struct pointer *choose_pointer(const struct pointer *pointers, size_t count,
                                            const struct wg_site *site,
                                            const struct wg_region *region)
{
    const struct pointer *best = NULL;
    for (const struct pointer *pointer = pointers; count > 0; count--, pointer++) {
        bool is_near =
            pointer->value - site->lowest_address + STRAY_REACH_BYTES < 2 * STRAY_REACH_BYTES;
        if (pointer->region == region && (region || is_near) &&
            (!best || distance(pointer, site) < distance(best, site)))
            best = pointer;
    }
    return best;
}

static char *name_array(const struct wg_recording *recording, const struct pointer *pointer,
                        const struct wg_array *array)
{
    if (pointer) {
        const struct wg_argument *argument = &recording->arguments.layout[pointer->argument];
        if (argument->size == sizeof pointer->value)
            return wg_format("argument %zu", pointer->argument);
        return wg_format("argument %zu (pointer at byte %u)", pointer->argument,
                         pointer->offset - argument->offset);
    }
    if (!array->region)
        return wg_format("memory at 0x%" PRIx64, array->begin);
    if (!array->region->name)
        return wg_format("allocation %" PRIu64, array->region->ordinal);
    WG_AUTO_FREE char *symbol = wg_demangle(array->region->name);
    return wg_format("symbol %.200s", symbol);
}

/* Without a pointer or a region, only overlapping spans tell that two sites share an array. */
static bool is_same(const struct wg_array *a, const struct wg_array *b)
{
    if (a->argument_offset != b->argument_offset || a->region != b->region)
        return false;
    return a->argument_offset >= 0 || a->region || (a->begin < b->end && b->begin < a->end);
}

static size_t add_site(struct wg_arrays *arrays, const struct wg_recording *recording,
                       const struct wg_site *site, const struct pointer *pointers, size_t count)
{
    const struct wg_region *region = region_of(recording, site->lowest_address);
    const struct pointer *pointer = choose_pointer(pointers, count, site, region);
    struct wg_array found = {
        .pointer = pointer  ? pointer->value
                   : region ? region->address
                            : site->lowest_address,
        .argument_offset = pointer ? (int64_t)pointer->offset : -1,
        .argument = pointer ? pointer->argument : 0,
        .region = region,
        .begin = site->lowest_address,
        .end = site->highest_address + site->width_bytes,
    };
    for (size_t i = 0; i < arrays->count; i++) {
        struct wg_array *array = &arrays->items[i];
        if (is_same(array, &found)) {
            array->begin = found.begin < array->begin ? found.begin : array->begin;
            array->end = found.end > array->end ? found.end : array->end;
            return i;
        }
    }
    found.name = name_array(recording, pointer, &found);
    /* As in a batch, where each block follows a pointer of its own. */
    bool is_several = !pointer && region && site->highest_address - region->address >= region->size;
    found.label = wg_format("%s%s", found.name, is_several ? " and others" : "");
    *WG_APPEND(arrays->items, arrays->count) = found;
    return arrays->count - 1;
}

struct wg_arrays wg_arrays_find(const struct wg_recording *recording)
{
    const struct wg_trace *trace = &recording->trace;
    struct wg_arrays arrays = {.of_site = wg_allocate(trace->site_count, sizeof(size_t))};
    size_t pointer_count;
    WG_AUTO_FREE struct pointer *pointers = list_pointers(recording, &pointer_count);
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        bool is_global = site->space == WG_SPACE_GLOBAL && site->requests > 0;
        arrays.of_site[i] =
            is_global ? add_site(&arrays, recording, site, pointers, pointer_count) : WG_NO_ARRAY;
    }
    return arrays;
}

void wg_arrays_clear(struct wg_arrays *arrays)
{
    for (size_t i = 0; i < arrays->count; i++) {
        free(arrays->items[i].name);
        free(arrays->items[i].label);
        free(arrays->items[i].parameter);
    }
    free(arrays->items);
    free(arrays->of_site);
    *arrays = (struct wg_arrays){0};
}

void wg_array_relabel(struct wg_array *array, const char *parameter)
{
    const char *member = strstr(array->name, " (");
    free(array->label);
    free(array->parameter);
    array->parameter = wg_format("%s%s", parameter, member ? member : "");
    array->label = wg_format("'%s'%s", parameter, member ? member : "");
}

void wg_array_renumber(struct wg_array *array, size_t parameter)
{
    free(array->name);
    free(array->label);
    array->argument = parameter;
    array->name = wg_format("argument %zu", parameter);
    array->label = wg_format("%s", array->name);
}
