#include "analyzer/findings/locations.h"

#include <string.h>
#include <sys/param.h>

#include "analyzer/cubin/callees.h"
#include "analyzer/findings/cost.h"
#include "base/compare.h"
#include "base/memory.h"

enum { MAX_FRAMES = 32, MAX_LOCATIONS = 256 };

/* The user's frames, from the inside out. Code that is the toolkit's throughout keeps them all. */
static size_t user_chain(const struct wg_kernel_analysis *analysis, size_t site,
                         struct wg_position *chain)
{
    const struct wg_recorded_kernel *recorded = analysis->recorded;
    const struct wg_function *function = recorded->function;
    int64_t offset = analysis->trace->sites[site].offset;
    if (function && recorded->image->lines && (uint64_t)offset >= function->code_bytes)
        function = wg_find_callee(recorded->image, analysis->trace, site, &offset);
    if (!function)
        return 0;
    size_t count = wg_image_positions(recorded->image, function, offset, chain, MAX_FRAMES);
    size_t first = 0;
    while (first < count && chain[first].file->is_toolkit)
        first++;
    if (first == count)
        return count;
    memmove(chain, chain + first, (count - first) * sizeof *chain);
    return count - first;
}

/* The compiler may give a load through a const __restrict__ pointer the line that comes next. Where
 * that is in a function that cannot have got the pointer, the load goes back to its own line. */
static size_t corrected_chain(const struct wg_kernel_analysis *analysis, size_t site,
                              struct wg_position *chain)
{
    size_t depth = user_chain(analysis, site, chain), array = analysis->arrays.of_site[site];
    if (depth < 2 || array == WG_NO_ARRAY || analysis->arrays.items[array].argument_offset < 0 ||
        analysis->trace->sites[site].access != WG_ACCESS_LOAD)
        return depth;
    if (!analysis->definition.file ||
        strcmp(analysis->definition.file, chain[depth - 1].file->path) != 0)
        return depth;
    uint32_t line = wg_parameter_read_above(
        &analysis->parameters, analysis->arrays.items[array].argument, chain[depth - 1].line);
    if (line == 0)
        return depth;
    chain[0] = (struct wg_position){chain[depth - 1].file, line};
    return 1;
}

static bool is_in_chain(struct wg_position position, const struct wg_position *chain, size_t depth)
{
    for (size_t i = 0; i < depth; i++)
        if (chain[i].file == position.file && chain[i].line == position.line)
            return true;
    return false;
}

bool wg_sites_share_line(const struct wg_kernel_analysis *analysis, size_t site, size_t other)
{
    struct wg_position a[MAX_FRAMES], b[MAX_FRAMES];
    size_t depth_a = user_chain(analysis, site, a), depth_b = user_chain(analysis, other, b);
    if (depth_a == 0 || depth_b == 0)
        return depth_a == depth_b;
    return is_in_chain(a[0], b, depth_b) || is_in_chain(b[0], a, depth_a);
}

static struct wg_frame make_frame(const struct wg_profile *profile, struct wg_position position)
{
    return wg_frame_create(profile, position.file->path, position.line);
}

static struct wg_location *location_of(const struct wg_kernel_analysis *analysis, size_t site,
                                       struct wg_finding *finding)
{
    struct wg_position chain[MAX_FRAMES];
    size_t depth = corrected_chain(analysis, site, chain);
    for (size_t i = 0; depth > 0 && i < finding->location_count; i++) {
        const struct wg_frame *at = &finding->locations[i].at;
        if (at->file && at->line == chain[0].line && strcmp(at->file, chain[0].file->path) == 0)
            return &finding->locations[i];
    }
    if (finding->location_count == MAX_LOCATIONS) {
        wg_notes_add(&finding->notes, "Only the first %d locations are listed.", MAX_LOCATIONS);
        return NULL;
    }
    struct wg_location *location = WG_APPEND(finding->locations, finding->location_count);
    location->offset = analysis->trace->sites[site].offset;
    if (depth > 0)
        location->at = make_frame(analysis->profile, chain[0]);
    else if (analysis->recorded->function &&
             (uint64_t)location->offset >= analysis->recorded->function->code_bytes)
        wg_notes_add(&finding->notes, "An access is in a separately compiled function that the "
                                      "kernel calls, and its line is not known.");
    for (size_t i = 1; i < depth; i++)
        if (!chain[i].file->is_toolkit || chain[0].file->is_toolkit)
            *WG_APPEND(location->callers, location->caller_count) =
                make_frame(analysis->profile, chain[i]);
    return location;
}

static struct wg_location *find_busier_caller(const struct wg_finding *finding,
                                              const struct wg_location *location)
{
    for (struct wg_location *other = finding->locations;
         other < finding->locations + finding->location_count; other++)
        for (size_t k = 0; k < location->caller_count; k++)
            if (other->requests > 2 * location->requests && other->at.file &&
                other->at.line == location->callers[k].line &&
                strcmp(other->at.file, location->callers[k].file) == 0)
                return other;
    return NULL;
}

/* The compiler gives a few accesses of an unrolled line the line of the arithmetic before them,
 * which may be in an inlined function that only computes the index. */
static void join_strays(struct wg_finding *finding)
{
    for (size_t i = finding->location_count; i-- > 0;) {
        struct wg_location *stray = &finding->locations[i];
        struct wg_location *caller = find_busier_caller(finding, stray);
        if (!caller)
            continue;
        caller->requests += stray->requests;
        caller->sectors += stray->sectors;
        caller->ideal_sectors += stray->ideal_sectors;
        caller->weight += stray->weight;
        wg_location_clear(stray);
        *stray = finding->locations[--finding->location_count];
    }
}

static int compare_locations(const void *left, const void *right)
{
    const struct wg_location *a = left, *b = right;
    if (a->weight != b->weight)
        return WG_COMPARE(b->weight, a->weight);
    return WG_COMPARE(a->offset, b->offset);
}

void wg_finding_locate(const struct wg_kernel_analysis *analysis, const size_t *sites,
                       size_t site_count, struct wg_finding *finding)
{
    for (size_t i = 0; i < site_count; i++) {
        struct wg_cost cost = wg_site_cost(analysis, sites[i]);
        finding->requests += cost.requests;
        finding->sectors += cost.sectors;
        finding->ideal_sectors += cost.ideal_sectors;
        struct wg_location *location = location_of(analysis, sites[i], finding);
        if (!location)
            continue;
        location->requests += cost.requests;
        location->sectors += cost.sectors;
        location->ideal_sectors += cost.ideal_sectors;
        location->weight += wg_site_weight(analysis, sites[i]);
    }
    join_strays(finding);
    if (finding->location_count > 0)
        qsort(finding->locations, finding->location_count, sizeof *finding->locations,
              compare_locations);
}

void wg_finding_locate_instruction(const struct wg_kernel_analysis *analysis, int64_t offset,
                                   double executions, struct wg_finding *finding)
{
    struct wg_frame at = wg_frame_at(analysis, offset);
    struct wg_location *location = finding->locations;
    while (location < finding->locations + finding->location_count &&
           !(at.file && location->at.file && location->at.line == at.line &&
             strcmp(location->at.file, at.file) == 0))
        location++;
    bool is_new = location == finding->locations + finding->location_count;
    if (!is_new || finding->location_count == MAX_LOCATIONS)
        wg_frame_clear(&at);
    if (is_new && finding->location_count == MAX_LOCATIONS)
        return;
    if (is_new)
        *(location = WG_APPEND(finding->locations, finding->location_count)) =
            (struct wg_location){at, .offset = offset};
    location->weight += executions;
    qsort(finding->locations, finding->location_count, sizeof *finding->locations,
          compare_locations);
}

struct wg_frame wg_frame_at(const struct wg_kernel_analysis *analysis, int64_t offset)
{
    const struct wg_recorded_kernel *recorded = analysis->recorded;
    struct wg_position chain[MAX_FRAMES];
    size_t depth = recorded->function ? wg_image_positions(recorded->image, recorded->function,
                                                           offset, chain, MAX_FRAMES)
                                      : 0;
    if (depth == 0)
        return (struct wg_frame){0};
    size_t first = offset == 0 ? depth - 1 : 0;
    while (first + 1 < depth && chain[first].file->is_toolkit)
        first++;
    return make_frame(analysis->profile, chain[first]);
}

struct wg_frame wg_instruction_frame(const struct wg_kernel_analysis *analysis, int64_t offset)
{
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        struct wg_position chain[MAX_FRAMES];
        if (analysis->trace->sites[site].offset == offset &&
            corrected_chain(analysis, site, chain) > 0)
            return make_frame(analysis->profile, chain[0]);
    }
    return wg_frame_at(analysis, offset);
}
