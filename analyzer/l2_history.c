#include "analyzer/l2_history.h"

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

struct history {
    const struct wg_profile *profile;
    const struct wg_recording *recording;
    struct footprint *footprints;
    size_t footprint_count;
    struct wg_extent *extents;
    size_t count;
    uint32_t age;
    double bytes;
};

static void add_extent(struct history *history, uint64_t begin, uint64_t end, double bytes,
                       bool is_written)
{
    if (begin >= end || history->count == MOST_EXTENTS)
        return;
    bool is_new = true;
    for (size_t i = 0; i < history->count; i++)
        is_new &= begin >= history->extents[i].end || end <= history->extents[i].begin;
    bytes = bytes < end - begin ? bytes : end - begin;
    history->bytes += is_new ? bytes : 0;
    *WG_APPEND(history->extents, history->count) =
        (struct wg_extent){begin, end, bytes, history->age, is_written};
}

static const struct footprint *footprint_of(struct history *history, const struct wg_class *class)
{
    for (size_t i = 0; i < history->footprint_count; i++)
        if (history->footprints[i].class == class)
            return &history->footprints[i];
    struct footprint *footprint = WG_APPEND(history->footprints, history->footprint_count);
    footprint->class = class;
    struct wg_recording recording;
    struct wg_error *error =
        wg_profile_load(history->profile, class - history->profile->classes, &recording);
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

static void add_traced(struct history *history, const struct wg_predecessor *launch)
{
    const struct footprint *footprint = footprint_of(history, launch->launched);
    for (size_t i = 0; i < footprint->part_count; i++) {
        const struct part *part = &footprint->parts[i];
        uint64_t moved =
            pointer_at(&launch->arguments, part->argument_offset, part->pointer) - part->pointer;
        uint64_t begin = part->begin + moved;
        add_extent(history, begin - begin % WG_LINE_BYTES, part->end + moved, part->bytes,
                   part->is_written);
    }
}

/* Without a trace, a kernel is taken to touch all of each allocation that it is given. */
static void add_untraced(struct history *history, const struct wg_arguments *arguments)
{
    const struct wg_recording *recording = history->recording;
    for (size_t offset = 0; offset < arguments->size; offset += sizeof(uint64_t)) {
        uint64_t pointer = pointer_at(arguments, (int64_t)offset, 0);
        for (size_t i = 0; pointer && i < recording->region_count; i++) {
            const struct wg_region *region = &recording->regions[i];
            if (pointer - region->address < region->size)
                add_extent(history, region->address, region->address + region->size, region->size,
                           false);
        }
    }
}

struct wg_extent *wg_l2_history_extents(const struct wg_profile *profile,
                                        const struct wg_recording *recording, size_t *count)
{
    struct history history = {.profile = profile, .recording = recording};
    for (; history.age < recording->predecessor_count && history.bytes < REACH_BYTES;
         history.age++) {
        const struct wg_predecessor *before = &recording->predecessors[history.age];
        if (before->launched && before->launched->traced)
            add_traced(&history, before);
        else if (before->size > 0)
            add_extent(&history, before->address, before->address + before->size, before->size,
                       true);
        else
            add_untraced(&history, &before->arguments);
    }
    for (size_t i = 0; i < history.footprint_count; i++)
        free(history.footprints[i].parts);
    free(history.footprints);
    *count = history.count;
    return history.extents;
}
