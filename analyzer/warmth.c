#include "analyzer/warmth.h"

#include <string.h>

#include "analyzer/accesses/arrays.h"
#include "analyzer/accesses/lanes.h"
#include "base/memory.h"

/* Further back than this, nothing survives in any GPU's L2. */
static const double REACH_BYTES = 256 << 20;
enum { MOST_EXTENTS = 512 };

/* What a class touches, relative to the pointers that it is given. */
struct footprint {
    const struct wg_class *class;
    struct part {
        int64_t argument_offset; /* As in wg_array. */
        uint64_t pointer, begin, end;
        double bytes;
        bool is_written;
    } * parts;
    size_t part_count;
};

struct warmth {
    const struct wg_profile *profile;
    const struct wg_recording *recording;
    struct footprint *footprints;
    size_t footprint_count;
    struct wg_extent *extents;
    size_t count;
    uint32_t age;
    double bytes;
};

static void add_extent(struct warmth *warmth, uint64_t begin, uint64_t end, double bytes,
                       bool is_written)
{
    if (begin >= end || warmth->count == MOST_EXTENTS)
        return;
    bool is_new = true;
    for (size_t i = 0; i < warmth->count; i++)
        is_new &= begin >= warmth->extents[i].end || end <= warmth->extents[i].begin;
    bytes = bytes < end - begin ? bytes : end - begin;
    warmth->bytes += is_new ? bytes : 0;
    *WG_APPEND(warmth->extents, warmth->count) =
        (struct wg_extent){begin, end, bytes, warmth->age, is_written};
}

static const struct footprint *footprint_of(struct warmth *warmth, const struct wg_class *class)
{
    for (size_t i = 0; i < warmth->footprint_count; i++)
        if (warmth->footprints[i].class == class)
            return &warmth->footprints[i];
    struct footprint *footprint = WG_APPEND(warmth->footprints, warmth->footprint_count);
    footprint->class = class;
    struct wg_recording recording;
    struct wg_error *error =
        wg_profile_load(warmth->profile, class - warmth->profile->classes, &recording);
    if (error) {
        wg_error_destroy(error); /* The analysis of that class reports it. */
        return footprint;
    }
    struct wg_arrays arrays = wg_arrays_find(&recording);
    for (size_t i = 0; i < arrays.count; i++) {
        const struct wg_array *array = &arrays.items[i];
        *WG_APPEND(footprint->parts, footprint->part_count) =
            (struct part){array->argument_offset,
                          array->pointer,
                          array->begin,
                          array->end,
                          wg_trace_footprint_bytes(&recording.trace, array->begin, array->end),
                          false};
    }
    for (size_t i = 0; i < recording.trace.site_count; i++)
        if (arrays.of_site[i] < footprint->part_count && wg_site_writes(&recording.trace.sites[i]))
            footprint->parts[arrays.of_site[i]].is_written = true;
    wg_arrays_clear(&arrays);
    wg_recording_clear(&recording);
    return footprint;
}

static uint64_t pointer_at(const struct wg_arguments *arguments, int64_t offset, uint64_t otherwise)
{
    if (offset >= 0 && (size_t)offset + sizeof otherwise <= arguments->size)
        memcpy(&otherwise, arguments->bytes + offset, sizeof otherwise);
    return otherwise;
}

static void add_traced(struct warmth *warmth, const struct wg_predecessor *launch)
{
    const struct footprint *footprint = footprint_of(warmth, launch->launched);
    for (size_t i = 0; i < footprint->part_count; i++) {
        const struct part *part = &footprint->parts[i];
        uint64_t moved =
            pointer_at(&launch->arguments, part->argument_offset, part->pointer) - part->pointer;
        uint64_t begin = part->begin + moved;
        add_extent(warmth, begin - begin % WG_LINE_BYTES, part->end + moved, part->bytes,
                   part->is_written);
    }
}

/* Without a trace, a kernel is taken to touch all of each allocation that it is given. */
static void add_untraced(struct warmth *warmth, const struct wg_arguments *arguments)
{
    const struct wg_recording *recording = warmth->recording;
    for (size_t offset = 0; offset < arguments->size; offset += sizeof(uint64_t)) {
        uint64_t pointer = pointer_at(arguments, (int64_t)offset, 0);
        for (size_t i = 0; pointer && i < recording->region_count; i++) {
            const struct wg_region *region = &recording->regions[i];
            if (pointer - region->address < region->size)
                add_extent(warmth, region->address, region->address + region->size, region->size,
                           false);
        }
    }
}

struct wg_extent *wg_warmth_extents(const struct wg_profile *profile,
                                    const struct wg_recording *recording, size_t *count)
{
    struct warmth warmth = {.profile = profile, .recording = recording};
    for (; warmth.age < recording->predecessor_count && warmth.bytes < REACH_BYTES; warmth.age++) {
        const struct wg_predecessor *before = &recording->predecessors[warmth.age];
        if (before->launched && before->launched->traced)
            add_traced(&warmth, before);
        else if (before->size > 0)
            add_extent(&warmth, before->address, before->address + before->size, before->size,
                       true);
        else
            add_untraced(&warmth, &before->arguments);
    }
    for (size_t i = 0; i < warmth.footprint_count; i++)
        free(warmth.footprints[i].parts);
    free(warmth.footprints);
    *count = warmth.count;
    return warmth.extents;
}
