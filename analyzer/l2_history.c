#include "analyzer/l2_history.h"

#include <math.h>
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
    const struct wg_class *class;
    const struct wg_recording *recording;
    struct footprint *footprints;
    size_t footprint_count;
    struct wg_recent_span *extents;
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
        (struct wg_recent_span){begin, end, bytes, history->age, is_written};
}

static void list_parts(const struct wg_recording *recording, struct footprint *footprint)
{
    struct wg_arrays arrays = wg_arrays_find(recording);
    for (size_t i = 0; i < arrays.count; i++) {
        const struct wg_array *array = &arrays.items[i];
        *WG_APPEND(footprint->parts, footprint->part_count) =
            (struct part){array->argument_offset,
                          array->pointer,
                          array->begin,
                          array->end,
                          wg_trace_footprint_bytes(&recording->trace, array->begin, array->end),
                          false};
    }
    for (size_t i = 0; i < recording->trace.site_count; i++)
        if (arrays.of_site[i] < footprint->part_count && wg_site_writes(&recording->trace.sites[i]))
            footprint->parts[arrays.of_site[i]].is_written = true;
    wg_arrays_clear(&arrays);
}

static const struct footprint *footprint_of(struct history *history, const struct wg_class *class)
{
    for (size_t i = 0; i < history->footprint_count; i++)
        if (history->footprints[i].class == class)
            return &history->footprints[i];
    struct footprint *footprint = WG_APPEND(history->footprints, history->footprint_count);
    footprint->class = class;
    if (class == history->class) {
        list_parts(history->recording, footprint);
        return footprint;
    }
    WG_CLEANUP(wg_recording_clear) struct wg_recording recording;
    struct wg_error *error =
        wg_profile_load(history->profile, class - history->profile->classes, &recording);
    if (!error)
        list_parts(&recording, footprint);
    wg_error_destroy(error); /* The analysis of that class reports it. */
    return footprint;
}

static uint64_t pointer_at(const struct wg_arguments *arguments, int64_t offset, uint64_t otherwise)
{
    if (offset >= 0 && (size_t)offset + sizeof otherwise <= arguments->size)
        memcpy(&otherwise, arguments->bytes + offset, sizeof otherwise);
    return otherwise;
}

static const struct wg_region *region_at(const struct wg_recording *recording, uint64_t address)
{
    for (size_t i = 0; address && i < recording->region_count; i++)
        if (address - recording->regions[i].address < recording->regions[i].size)
            return &recording->regions[i];
    return NULL;
}

static double threads_of(const struct wg_class *class)
{
    return (double)wg_geometry_blocks(&class->geometry) * wg_geometry_threads(&class->geometry);
}

/* Adds a part of a footprint at `pointer`, for a launch that has `scale` times the threads. */
static void add_part(struct history *history, const struct part *part, uint64_t pointer,
                     double scale, bool is_written)
{
    uint64_t begin = part->begin + pointer - part->pointer, end = begin + part->end - part->begin;
    const struct wg_region *region = region_at(history->recording, begin);
    if (scale != 1 && region)
        end = begin +
              wg_scale(end - begin, fmin(scale, (double)(region->address + region->size - begin) /
                                                    (double)(end - begin + 1)));
    add_extent(history, begin - begin % WG_LINE_BYTES, end, part->bytes * scale, is_written);
}

/* The class itself if it was traced, or else the traced one of its kernel that is nearest in size.
 */
static const struct wg_class *traced_like(const struct wg_profile *profile,
                                          const struct wg_class *class)
{
    if (!class || class->traced)
        return class;
    const struct wg_class *best = NULL;
    double least_doublings = INFINITY;
    for (const struct wg_class *other = profile->classes;
         other < profile->classes + profile->class_count; other++) {
        if (!other->traced || other->code != class->code)
            continue;
        double doublings = fabs(log2(threads_of(other) / threads_of(class)));
        if (doublings < least_doublings) {
            best = other;
            least_doublings = doublings;
        }
    }
    return best;
}

static void add_like(struct history *history, const struct wg_predecessor *launch,
                     const struct wg_class *traced)
{
    const struct footprint *footprint = footprint_of(history, traced);
    /* With an SM for each block, a kernel finds what it wrote last time in its own partition. */
    bool is_own =
        launch->launched == history->class &&
        wg_geometry_blocks(&traced->geometry) <= history->profile->devices[traced->device].sm_count;
    for (size_t i = 0; i < footprint->part_count; i++) {
        const struct part *part = &footprint->parts[i];
        add_part(history, part,
                 pointer_at(&launch->arguments, part->argument_offset, part->pointer),
                 threads_of(launch->launched) / threads_of(traced), part->is_written && !is_own);
    }
}

/* A kernel that was never traced is taken to use an array of the launch in question as that does,
 * or more if it has more threads; and to use all of any other allocation that it is given. */
static void add_untraced(struct history *history, const struct wg_predecessor *launch)
{
    const struct footprint *own = footprint_of(history, history->class);
    for (size_t offset = 0; offset < launch->arguments.size; offset += sizeof(uint64_t)) {
        uint64_t pointer = pointer_at(&launch->arguments, (int64_t)offset, 0);
        const struct wg_region *region = region_at(history->recording, pointer);
        size_t i = 0;
        while (i < own->part_count && own->parts[i].pointer != pointer)
            i++;
        if (launch->launched && i < own->part_count)
            add_part(history, &own->parts[i], pointer,
                     fmax(1, threads_of(launch->launched) / threads_of(history->class)), false);
        else if (region)
            add_extent(history, region->address, region->address + region->size, region->size,
                       false);
    }
}

struct wg_recent_span *wg_l2_history_extents(const struct wg_profile *profile,
                                             const struct wg_class *class,
                                             const struct wg_recording *recording, size_t *count)
{
    struct history history = {.profile = profile, .class = class, .recording = recording};
    for (; history.age < recording->predecessor_count && history.bytes < REACH_BYTES;
         history.age++) {
        const struct wg_predecessor *before = &recording->predecessors[history.age];
        const struct wg_class *traced = traced_like(profile, before->launched);
        if (traced)
            add_like(&history, before, traced);
        else if (before->size > 0)
            add_extent(&history, before->address, before->address + before->size, before->size,
                       true);
        else
            add_untraced(&history, before);
    }
    for (size_t i = 0; i < history.footprint_count; i++)
        free(history.footprints[i].parts);
    free(history.footprints);
    *count = history.count;
    return history.extents;
}
