#include "analyzer/accesses/access_group.h"

#include <math.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"
#include "model/traffic/coalescing.h"

struct evidence {
    const struct wg_trace *trace;
    const struct wg_arrays *arrays;
    const struct wg_walk *walks;
};

static int compare_kinds(const struct evidence *evidence, size_t a, size_t b)
{
    const struct wg_walk *walks = evidence->walks;
    int order = WG_COMPARE(evidence->arrays->of_site[a], evidence->arrays->of_site[b]);
    order = order ? order : WG_COMPARE(walks[a].form, walks[b].form);
    return order ? order : WG_COMPARE(llabs(walks[a].stride_bytes), llabs(walks[b].stride_bytes));
}

static int compare_sites(const void *left, const void *right, void *context)
{
    const struct evidence *evidence = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = compare_kinds(evidence, a, b);
    order = order ? order : WG_COMPARE(evidence->walks[a].origin, evidence->walks[b].origin);
    return order ? order : WG_COMPARE(a, b);
}

static void sum_sites(struct wg_access_group *group, const struct evidence *evidence)
{
    struct wg_votes votes[WG_AXES] = {0};
    group->lowest_address = UINT64_MAX;
    group->narrowest_bytes = UINT32_MAX;
    for (size_t i = 0; i < group->site_count; i++) {
        const struct wg_site *site = &evidence->trace->sites[group->sites[i]];
        const struct wg_steps *steps = &evidence->walks[group->sites[i]].steps;
        group->requests += (double)site->requests;
        group->lowest_address = MIN(group->lowest_address, site->lowest_address);
        group->highest_address = MAX(group->highest_address, site->highest_address);
        group->narrowest_bytes = MIN(group->narrowest_bytes, site->width_bytes);
        group->widest_bytes = MAX(group->widest_bytes, site->width_bytes);
        for (int axis = 0; axis < WG_AXES; axis++)
            if (wg_is_steady(steps->along[axis]))
                wg_vote(&votes[axis], steps->along[axis].value);
    }
    for (int axis = 0; axis < WG_AXES; axis++)
        group->steps.along[axis] = wg_votes_winner(&votes[axis]);
}

struct field {
    int64_t offset;
    uint64_t origin;
    uint32_t bytes;
};

static int compare_fields(const void *left, const void *right)
{
    return WG_COMPARE(((const struct field *)left)->offset, ((const struct field *)right)->offset);
}

/* Returns the most bytes that one thread touches within the length of a line. */
static uint32_t count_fields(struct wg_access_group *group, const struct evidence *evidence)
{
    WG_AUTO_FREE struct field *fields = wg_allocate(group->site_count, sizeof *fields);
    uint64_t pointer = evidence->arrays->items[group->array].pointer;
    for (size_t i = 0; i < group->site_count; i++) {
        uint64_t origin = evidence->walks[group->sites[i]].origin;
        fields[i] = (struct field){wg_modulo(wg_distance(pointer, origin), group->stride_bytes),
                                   origin, evidence->trace->sites[group->sites[i]].width_bytes};
    }
    qsort(fields, group->site_count, sizeof *fields, compare_fields);
    uint32_t count = 0, window_bytes = 0, most_bytes = 0;
    for (size_t i = 0, oldest = 0; i < group->site_count; i++) {
        if (count > 0 && fields[i].offset < fields[count - 1].offset + fields[count - 1].bytes) {
            group->reaches_neighbours |=
                llabs(wg_distance(fields[count - 1].origin, fields[i].origin)) >=
                group->stride_bytes;
            continue;
        }
        fields[count++] = fields[i];
        group->field_bytes += fields[i].bytes;
        window_bytes += fields[i].bytes;
        while (fields[oldest].offset + WG_LINE_BYTES <= fields[i].offset)
            window_bytes -= fields[oldest++].bytes;
        most_bytes = MAX(most_bytes, window_bytes);
    }
    group->field_count = count;
    group->has_even_fields = count > 1 && group->field_bytes < group->stride_bytes;
    for (uint32_t i = 1; i < count; i++)
        group->has_even_fields &=
            (fields[i].offset - fields[i - 1].offset) * count == group->stride_bytes;
    return most_bytes;
}

static int compare_uses(const void *left, const void *right)
{
    return WG_COMPARE(((const struct wg_line_use *)left)->line,
                      ((const struct wg_line_use *)right)->line);
}

/* How many bytes the whole grid uses of each line that the group touches. */
static double used_line_bytes(const struct wg_access_group *group,
                              const struct wg_access_groups *groups, const struct wg_trace *trace)
{
    WG_AUTO_FREE struct wg_line_use *uses = NULL;
    size_t count = 0, lines = 0, words = 0;
    for (size_t i = 0; i < trace->line_access_count; i++)
        if (groups->of_site[trace->line_accesses[i].site] == group)
            *WG_APPEND(uses, count) =
                (struct wg_line_use){trace->line_accesses[i].line, trace->line_accesses[i].words};
    if (count == 0) {
        const struct wg_site *site = &trace->sites[group->sites[0]];
        double span = (double)(site->highest_address - site->lowest_address) + site->width_bytes;
        return fmin(1, (double)site->lanes * site->width_bytes / span) * WG_LINE_BYTES;
    }
    qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && uses[i + 1].line == uses[i].line) {
            uses[i + 1].words |= uses[i].words;
        } else {
            lines++;
            words += __builtin_popcount(uses[i].words);
        }
    }
    return 4.0 * (double)words / (double)lines;
}

/* How far a thread moves per access while it loops by steps of up to `longest_step`, or INFINITY if
 * it does not. An unrolled loop takes long steps, with as many sites to fill them. */
static double loop_pace_bytes(const struct wg_access_group *group, const struct evidence *evidence,
                              int64_t longest_step)
{
    double pace = INFINITY;
    for (size_t i = 0, first = 0; i < group->site_count; i++) {
        const struct wg_walk *walk = &evidence->walks[group->sites[i]];
        int64_t step = llabs(wg_step_bytes(&walk->steps, WG_LOOP));
        if (step == 0 || step > longest_step ||
            (group->form == WG_FORM_STRIDED && step >= group->stride_bytes))
            continue;
        /* Scattered sites have no origin to compare, so all of them count as siblings. */
        while (group->form == WG_FORM_STRIDED &&
               walk->origin - evidence->walks[group->sites[first]].origin >= (uint64_t)step)
            first++;
        double siblings =
            (double)(group->form == WG_FORM_STRIDED ? i + 1 - first : group->site_count);
        pace = fmin(pace, fmax((double)step / siblings, group->narrowest_bytes));
    }
    return pace;
}

static enum wg_axis shortest_axis(const struct wg_access_group *group, int axes)
{
    enum wg_axis shortest = WG_AXES;
    int64_t least = MIN(group->stride_bytes / 4, 2 * WG_SECTOR_BYTES) + 1;
    for (int axis = 0; axis < axes; axis++) {
        int64_t step = llabs(wg_step_bytes(&group->steps, axis));
        if (step > 0 && step < least) {
            shortest = axis;
            least = step;
        }
    }
    return shortest;
}

static enum wg_gap_filler find_filler(struct wg_access_group *group,
                                      const struct wg_access_groups *groups,
                                      const struct evidence *evidence)
{
    enum { SHORTEST_COLUMN_PITCH = 64, LONGEST_UNROLLED_BYTES = 1024 };
    double pace = loop_pace_bytes(group, evidence, LONGEST_UNROLLED_BYTES);
    pace = pace <= WG_SECTOR_BYTES ? pace : INFINITY; /* Unless the loop creeps along. */
    if (group->form != WG_FORM_STRIDED)
        return isfinite(pace) ? WG_FILLED_BY_LOOP : WG_FILLED_BY_NOBODY;
    uint32_t own_bytes = count_fields(group, evidence);
    bool may_be_column = group->stride_bytes >= SHORTEST_COLUMN_PITCH;
    /* Rows shorter than that are records, unless the block's own threads walk along them. */
    enum wg_axis axis = group->filling_axis =
        shortest_axis(group, may_be_column ? WG_LOOP : WG_BLOCK_X);
    if (axis != WG_AXES &&
        (double)llabs(group->steps.along[axis].value) <= fmax(pace, WG_SECTOR_BYTES))
        return WG_FILLED_BY_THREADS;
    if (isfinite(pace) && group->stride_bytes > 2 * (int64_t)group->widest_bytes)
        return WG_FILLED_BY_LOOP;
    if (may_be_column && 3 * own_bytes < WG_LINE_BYTES &&
        used_line_bytes(group, groups, evidence->trace) >= 3 * MAX(own_bytes, 4))
        return WG_FILLED_BY_THREADS;
    /* A thread's row may be one of records, of which it uses little. */
    pace = loop_pace_bytes(group, evidence, group->stride_bytes);
    group->has_sparse_runs = isfinite(pace) && pace > WG_SECTOR_BYTES;
    if (group->has_sparse_runs)
        return WG_FILLED_BY_LOOP;
    return group->field_count > 1 ? WG_FILLED_BY_FIELDS : WG_FILLED_BY_NOBODY;
}

struct wg_access_groups wg_access_groups_find(const struct wg_trace *trace,
                                              const struct wg_arrays *arrays,
                                              const struct wg_walk *walks)
{
    struct evidence evidence = {trace, arrays, walks};
    struct wg_access_groups groups = {
        .items = wg_allocate(trace->site_count, sizeof *groups.items),
        .of_site = wg_allocate(trace->site_count, sizeof(const struct wg_access_group *)),
        .members = wg_allocate(trace->site_count, sizeof *groups.members),
    };
    size_t count = 0, *members = groups.members;
    for (size_t site = 0; site < trace->site_count; site++)
        if (arrays->of_site[site] != WG_NO_ARRAY)
            members[count++] = site;
    qsort_r(members, count, sizeof *members, compare_sites, &evidence);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_kinds(&evidence, members[i - 1], members[i]) != 0)
            groups.items[groups.count++] = (struct wg_access_group){
                .array = arrays->of_site[members[i]],
                .form = walks[members[i]].form,
                .stride_bytes = llabs(walks[members[i]].stride_bytes),
                .sites = &members[i],
                .filling_axis = WG_AXES,
            };
        groups.items[groups.count - 1].site_count++;
        groups.of_site[members[i]] = &groups.items[groups.count - 1];
    }
    for (size_t i = 0; i < groups.count; i++) {
        struct wg_access_group *group = &groups.items[i];
        sum_sites(group, &evidence);
        if (group->form >= WG_FORM_STRIDED)
            group->filler = find_filler(group, &groups, &evidence);
    }
    return groups;
}

void wg_access_groups_clear(struct wg_access_groups *groups)
{
    free(groups->items);
    free(groups->of_site);
    free(groups->members);
    *groups = (struct wg_access_groups){0};
}
