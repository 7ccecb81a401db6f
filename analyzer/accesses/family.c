#include "analyzer/accesses/family.h"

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

static void sum_sites(struct wg_family *family, const struct evidence *evidence)
{
    struct wg_votes votes[WG_AXES] = {0};
    family->lowest_address = UINT64_MAX;
    family->narrowest_bytes = UINT32_MAX;
    for (size_t i = 0; i < family->site_count; i++) {
        const struct wg_site *site = &evidence->trace->sites[family->sites[i]];
        const struct wg_steps *steps = &evidence->walks[family->sites[i]].steps;
        family->requests += (double)site->requests;
        family->lowest_address = MIN(family->lowest_address, site->lowest_address);
        family->highest_address = MAX(family->highest_address, site->highest_address);
        family->narrowest_bytes = MIN(family->narrowest_bytes, site->width_bytes);
        family->widest_bytes = MAX(family->widest_bytes, site->width_bytes);
        for (int axis = 0; axis < WG_AXES; axis++)
            if (wg_is_steady(steps->along[axis]))
                wg_vote(&votes[axis], steps->along[axis].value);
    }
    for (int axis = 0; axis < WG_AXES; axis++)
        family->steps.along[axis] = wg_votes_winner(&votes[axis]);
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
static uint32_t count_fields(struct wg_family *family, const struct evidence *evidence)
{
    WG_AUTO_FREE struct field *fields = wg_allocate(family->site_count, sizeof *fields);
    uint64_t pointer = evidence->arrays->items[family->array].pointer;
    for (size_t i = 0; i < family->site_count; i++) {
        uint64_t origin = evidence->walks[family->sites[i]].origin;
        fields[i] = (struct field){wg_modulo(wg_distance(pointer, origin), family->stride_bytes),
                                   origin, evidence->trace->sites[family->sites[i]].width_bytes};
    }
    qsort(fields, family->site_count, sizeof *fields, compare_fields);
    uint32_t count = 0, window_bytes = 0, most_bytes = 0;
    for (size_t i = 0, oldest = 0; i < family->site_count; i++) {
        if (count > 0 && fields[i].offset < fields[count - 1].offset + fields[count - 1].bytes) {
            family->reaches_neighbours |=
                llabs(wg_distance(fields[count - 1].origin, fields[i].origin)) >=
                family->stride_bytes;
            continue;
        }
        fields[count++] = fields[i];
        family->field_bytes += fields[i].bytes;
        window_bytes += fields[i].bytes;
        while (fields[oldest].offset + WG_LINE_BYTES <= fields[i].offset)
            window_bytes -= fields[oldest++].bytes;
        most_bytes = MAX(most_bytes, window_bytes);
    }
    family->field_count = count;
    family->has_even_fields = count > 1 && family->field_bytes < family->stride_bytes;
    for (uint32_t i = 1; i < count; i++)
        family->has_even_fields &=
            (fields[i].offset - fields[i - 1].offset) * count == family->stride_bytes;
    return most_bytes;
}

static int compare_uses(const void *left, const void *right)
{
    return WG_COMPARE(((const struct wg_line_use *)left)->line,
                      ((const struct wg_line_use *)right)->line);
}

/* How many bytes the whole grid uses of each line that the family touches. */
static double used_line_bytes(const struct wg_family *family, const struct wg_families *families,
                              const struct wg_trace *trace)
{
    WG_AUTO_FREE struct wg_line_use *uses = NULL;
    size_t count = 0, lines = 0, words = 0;
    for (size_t i = 0; i < trace->line_access_count; i++)
        if (families->of_site[trace->line_accesses[i].site] == family)
            *WG_APPEND(uses, count) =
                (struct wg_line_use){trace->line_accesses[i].line, trace->line_accesses[i].words};
    if (count == 0) {
        const struct wg_site *site = &trace->sites[family->sites[0]];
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
static double loop_pace_bytes(const struct wg_family *family, const struct evidence *evidence,
                              int64_t longest_step)
{
    double pace = INFINITY;
    for (size_t i = 0, first = 0; i < family->site_count; i++) {
        const struct wg_walk *walk = &evidence->walks[family->sites[i]];
        int64_t step = llabs(wg_step_bytes(&walk->steps, WG_LOOP));
        if (step == 0 || step > longest_step ||
            (family->form == WG_FORM_STRIDED && step >= family->stride_bytes))
            continue;
        /* Scattered sites have no origin to compare, so all of them count as siblings. */
        while (family->form == WG_FORM_STRIDED &&
               walk->origin - evidence->walks[family->sites[first]].origin >= (uint64_t)step)
            first++;
        double siblings =
            (double)(family->form == WG_FORM_STRIDED ? i + 1 - first : family->site_count);
        pace = fmin(pace, fmax((double)step / siblings, family->narrowest_bytes));
    }
    return pace;
}

static enum wg_axis shortest_axis(const struct wg_family *family, int axes)
{
    enum wg_axis shortest = WG_AXES;
    int64_t least = MIN(family->stride_bytes / 4, 2 * WG_SECTOR_BYTES) + 1;
    for (int axis = 0; axis < axes; axis++) {
        int64_t step = llabs(wg_step_bytes(&family->steps, axis));
        if (step > 0 && step < least) {
            shortest = axis;
            least = step;
        }
    }
    return shortest;
}

static enum wg_gap_filler find_filler(struct wg_family *family, const struct wg_families *families,
                                      const struct evidence *evidence)
{
    enum { SHORTEST_COLUMN_PITCH = 64, LONGEST_UNROLLED_BYTES = 1024 };
    double pace = loop_pace_bytes(family, evidence, LONGEST_UNROLLED_BYTES);
    pace = pace <= WG_SECTOR_BYTES ? pace : INFINITY; /* Unless the loop creeps along. */
    if (family->form != WG_FORM_STRIDED)
        return isfinite(pace) ? WG_FILLED_BY_LOOP : WG_FILLED_BY_NOBODY;
    uint32_t own_bytes = count_fields(family, evidence);
    bool may_be_column = family->stride_bytes >= SHORTEST_COLUMN_PITCH;
    /* Rows shorter than that are records, unless the block's own threads walk along them. */
    enum wg_axis axis = family->filling_axis =
        shortest_axis(family, may_be_column ? WG_LOOP : WG_BLOCK_X);
    if (axis != WG_AXES &&
        (double)llabs(family->steps.along[axis].value) <= fmax(pace, WG_SECTOR_BYTES))
        return WG_FILLED_BY_THREADS;
    if (isfinite(pace) && family->stride_bytes > 2 * (int64_t)family->widest_bytes)
        return WG_FILLED_BY_LOOP;
    if (may_be_column && 3 * own_bytes < WG_LINE_BYTES &&
        used_line_bytes(family, families, evidence->trace) >= 3 * MAX(own_bytes, 4))
        return WG_FILLED_BY_THREADS;
    /* A thread's row may be one of records, of which it uses little. */
    pace = loop_pace_bytes(family, evidence, family->stride_bytes);
    family->has_sparse_runs = isfinite(pace) && pace > WG_SECTOR_BYTES;
    if (family->has_sparse_runs)
        return WG_FILLED_BY_LOOP;
    return family->field_count > 1 ? WG_FILLED_BY_FIELDS : WG_FILLED_BY_NOBODY;
}

struct wg_families wg_families_find(const struct wg_trace *trace, const struct wg_arrays *arrays,
                                    const struct wg_walk *walks)
{
    struct evidence evidence = {trace, arrays, walks};
    struct wg_families families = {
        .items = wg_allocate(trace->site_count, sizeof *families.items),
        .of_site = wg_allocate(trace->site_count, sizeof(const struct wg_family *)),
        .members = wg_allocate(trace->site_count, sizeof *families.members),
    };
    size_t count = 0, *members = families.members;
    for (size_t site = 0; site < trace->site_count; site++)
        if (arrays->of_site[site] != WG_NO_ARRAY)
            members[count++] = site;
    qsort_r(members, count, sizeof *members, compare_sites, &evidence);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_kinds(&evidence, members[i - 1], members[i]) != 0)
            families.items[families.count++] = (struct wg_family){
                .array = arrays->of_site[members[i]],
                .form = walks[members[i]].form,
                .stride_bytes = llabs(walks[members[i]].stride_bytes),
                .sites = &members[i],
                .filling_axis = WG_AXES,
            };
        families.items[families.count - 1].site_count++;
        families.of_site[members[i]] = &families.items[families.count - 1];
    }
    for (size_t i = 0; i < families.count; i++) {
        struct wg_family *family = &families.items[i];
        sum_sites(family, &evidence);
        if (family->form >= WG_FORM_STRIDED)
            family->filler = find_filler(family, &families, &evidence);
    }
    return families;
}

void wg_families_clear(struct wg_families *families)
{
    free(families->items);
    free(families->of_site);
    free(families->members);
    *families = (struct wg_families){0};
}
