#include "analyzer/cures/alignment.h"

#include <sys/param.h>

#include "base/memory.h"

static int64_t run_bytes(const struct wg_kernel_analysis *analysis,
                         const struct wg_access_group *group)
{
    return MIN(analysis->geometry->block[wg_lane_axis(analysis->geometry)], WG_LANES) *
           group->stride_bytes;
}

/* The sites of an access group that lie side by side, as the points of a stencil do along x. Only
 * one place in it can be aligned: its anchor. */
struct row {
    size_t first, end; /* In the group's sites. */
    size_t site;       /* The store, which suffers most; or else the site in the middle. */
    int64_t shift;     /* From that site to the anchor. */
};

struct rows {
    struct row *items;
    size_t count;
};

static void clear_rows(struct rows *rows)
{
    free(rows->items);
}

static bool is_load(const struct wg_kernel_analysis *analysis, size_t site)
{
    return !wg_site_writes(&analysis->trace->sites[site]);
}

static bool has_one_phase(const struct wg_walk *walk)
{
    return walk->phase.share >= 0.85;
}

/* A stencil is centred on the element that it writes, and its arrays are mostly laid out alike. */
static int64_t phase_of_stores(const struct wg_kernel_analysis *analysis,
                               const struct wg_access_group *group)
{
    struct wg_votes phases = {0};
    for (size_t site = 0; site < analysis->trace->site_count; site++)
        if (analysis->walks[site].form == WG_FORM_RUN && !is_load(analysis, site) &&
            analysis->trace->sites[site].width_bytes == group->stride_bytes)
            wg_vote(&phases, analysis->walks[site].phase.value);
    return wg_votes_winner(&phases).value;
}

static void place_anchor(const struct wg_kernel_analysis *analysis,
                         const struct wg_access_group *group, int64_t usual_phase, struct row *row)
{
    row->site = group->sites[(row->first + row->end - 1) / 2];
    for (size_t i = row->first; i < row->end; i++)
        row->site = is_load(analysis, group->sites[i]) ? row->site : group->sites[i];
    const struct wg_walk *walk = &analysis->walks[row->site];
    if (!is_load(analysis, row->site))
        return;
    int64_t below = wg_distance(walk->origin, analysis->walks[group->sites[row->first]].origin);
    int64_t above = wg_distance(walk->origin, analysis->walks[group->sites[row->end - 1]].origin);
    row->shift = (below + above) / 2 / group->stride_bytes * group->stride_bytes;
    const int64_t phases[] = {0, usual_phase}; /* The later is preferred. */
    for (size_t i = 0; i < WG_COUNT(phases) && has_one_phase(walk); i++) {
        int64_t shift = below + wg_modulo(phases[i] - walk->phase.value - below, WG_SECTOR_BYTES);
        row->shift = shift <= above ? shift : row->shift;
    }
}

static struct rows find_rows(const struct wg_kernel_analysis *analysis,
                             const struct wg_access_group *group)
{
    struct rows rows = {0};
    const size_t *sites = group->sites;
    int64_t usual_phase = phase_of_stores(analysis, group);
    for (size_t first = 0, end; first < group->site_count; first = end) {
        end = first + 1;
        while (end < group->site_count &&
               wg_distance(analysis->walks[sites[end - 1]].origin,
                           analysis->walks[sites[end]].origin) < run_bytes(analysis, group) / 2)
            end++;
        struct row *row = WG_APPEND(rows.items, rows.count);
        *row = (struct row){.first = first, .end = end};
        place_anchor(analysis, group, usual_phase, row);
    }
    return rows;
}

static uint64_t anchor_of(const struct wg_kernel_analysis *analysis, const struct row *row)
{
    return analysis->walks[row->site].origin + (uint64_t)row->shift;
}

static int64_t phase_of(const struct wg_kernel_analysis *analysis, const struct row *row)
{
    return wg_modulo(analysis->walks[row->site].phase.value + row->shift, WG_SECTOR_BYTES);
}

static bool is_aligned(const struct wg_kernel_analysis *analysis, const struct row *row)
{
    return has_one_phase(&analysis->walks[row->site]) && phase_of(analysis, row) == 0;
}

static bool slides(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                   size_t site)
{
    int64_t step = llabs(wg_step_bytes(&analysis->walks[site].steps, WG_LOOP));
    return step % WG_SECTOR_BYTES != 0 && step < run_bytes(analysis, group) / 2;
}

/* Whether it loads what an aligned row covers too, as in a stencil with a flat index. */
static bool has_aligned_twin(const struct wg_kernel_analysis *analysis, struct rows rows,
                             const struct row *row)
{
    enum { MOST_COMPARED = 64 };
    const struct wg_site *own = &analysis->trace->sites[row->site];
    double slack = (double)(own->highest_address - own->lowest_address) / 10;
    for (size_t i = 0; i < MIN(rows.count, MOST_COMPARED) && is_load(analysis, row->site); i++) {
        const struct wg_site *other = &analysis->trace->sites[rows.items[i].site];
        if (is_aligned(analysis, &rows.items[i]) &&
            (double)llabs(wg_distance(own->lowest_address, other->lowest_address)) < slack &&
            (double)llabs(wg_distance(own->highest_address, other->highest_address)) < slack)
            return true;
    }
    return false;
}

static void consider_pitch(int64_t step, int64_t *pitch)
{
    if (step % WG_SECTOR_BYTES != 0 && (*pitch == 0 || llabs(step) < *pitch))
        *pitch = llabs(step);
}

/* A thread may step over several rows at a time. A stencil then shows the true pitch. */
static int64_t divide_pitch(const struct wg_kernel_analysis *analysis, int64_t width, int64_t pitch)
{
    int64_t shortest = pitch;
    for (size_t i = 0; i < analysis->groups.count; i++) {
        const struct wg_access_group *group = &analysis->groups.items[i];
        if (group->form != WG_FORM_RUN || group->stride_bytes != width)
            continue;
        WG_CLEANUP(clear_rows) struct rows rows = find_rows(analysis, group);
        for (const struct row *row = rows.items + 1; row < rows.items + rows.count; row++) {
            int64_t step = wg_distance(anchor_of(analysis, row - 1), anchor_of(analysis, row));
            if (step > run_bytes(analysis, group) && pitch % step == 0)
                consider_pitch(step, &shortest);
        }
    }
    return shortest;
}

/* The shortest step between rows that is not a whole number of sectors, or 0. */
static int64_t find_odd_pitch(const struct wg_kernel_analysis *analysis,
                              const struct wg_access_group *group, struct rows rows)
{
    int64_t pitch = 0;
    for (int axis = 0; axis < WG_AXES; axis++)
        if (axis != (int)wg_lane_axis(analysis->geometry))
            consider_pitch(wg_step_bytes(&group->steps, axis), &pitch);
    /* One distance could be anything; an even spacing is a pitch. */
    struct wg_votes distances = {0};
    for (const struct row *row = rows.items + 1; row < rows.items + rows.count; row++)
        wg_vote(&distances, wg_distance(anchor_of(analysis, row - 1), anchor_of(analysis, row)));
    struct wg_winner spacing = wg_votes_winner(&distances);
    if (distances.total >= 2 && spacing.share > 0.99)
        consider_pitch(spacing.value, &pitch);
    return pitch ? divide_pitch(analysis, group->stride_bytes, pitch) : 0;
}

/* Padding in front may as well reach a whole line, if the other steps keep that alignment. */
static struct wg_misalignment describe_offset(const struct wg_kernel_analysis *analysis,
                                              const struct wg_access_group *group, struct rows rows)
{
    uint64_t steps = (uint64_t)run_bytes(analysis, group) | WG_LINE_BYTES;
    for (int axis = 0; axis < WG_AXES; axis++)
        if (axis != (int)wg_lane_axis(analysis->geometry))
            steps |= (uint64_t)wg_step_bytes(&group->steps, axis);
    uint64_t anchor = anchor_of(analysis, rows.items);
    for (size_t i = 1; i < rows.count; i++)
        steps |= anchor_of(analysis, &rows.items[i]) - anchor;
    int64_t boundary = MAX((int64_t)(steps & -steps), WG_SECTOR_BYTES);
    int64_t phase = phase_of(analysis, rows.items);
    if ((int64_t)(anchor % WG_SECTOR_BYTES) != phase) /* The lanes run backwards. */
        return (struct wg_misalignment){WG_MISALIGNED_BY_OFFSET, phase, WG_SECTOR_BYTES,
                                        WG_SECTOR_BYTES - phase};
    return (struct wg_misalignment){WG_MISALIGNED_BY_OFFSET, phase, boundary,
                                    boundary - (int64_t)(anchor % (uint64_t)boundary)};
}

/* Warps that update their parts of one line get in each other's way, so rows that are both read and
 * written need whole lines. */
static struct wg_misalignment describe_pitch(const struct wg_kernel_analysis *analysis,
                                             const struct wg_access_group *group, int64_t pitch)
{
    size_t loads = 0;
    for (size_t i = 0; i < group->site_count; i++)
        loads += is_load(analysis, group->sites[i]);
    bool is_updated = loads > 0 && loads < group->site_count;
    bool fills_lines = run_bytes(analysis, group) % WG_LINE_BYTES == 0;
    return (struct wg_misalignment){.cause = WG_MISALIGNED_BY_PITCH,
                                    .bytes = pitch,
                                    .boundary_bytes = is_updated && fills_lines ? WG_LINE_BYTES
                                                                                : WG_SECTOR_BYTES};
}

struct wg_misalignment wg_misalignment_of(const struct wg_kernel_analysis *analysis,
                                          const struct wg_access_group *group)
{
    WG_CLEANUP(clear_rows) struct rows rows = find_rows(analysis, group);
    struct wg_votes phases = {0};
    size_t misaligned = 0, varying = 0;
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++) {
        wg_vote(&phases, phase_of(analysis, row));
        if (!is_aligned(analysis, row) && !slides(analysis, group, row->site) &&
            !has_aligned_twin(analysis, rows, row)) {
            misaligned++;
            varying += !has_one_phase(&analysis->walks[row->site]);
        }
    }
    if (misaligned == 0)
        return (struct wg_misalignment){.cause = WG_MISALIGNED_BY_NEIGHBOURS};
    const struct wg_walk *walk = &analysis->walks[rows.items[0].site];
    int64_t pitch = walk->is_repeated || walk->is_regular || walk->stray_lanes == 0
                        ? find_odd_pitch(analysis, group, rows)
                        : 0;
    if (pitch > 0 && pitch <= group->stride_bytes) /* No rows, but a window that slides. */
        return (struct wg_misalignment){.cause = WG_MISALIGNED_BY_NEIGHBOURS};
    if (pitch > 0 && pitch == llabs(wg_step_bytes(&group->steps, WG_BLOCK_X)) &&
        pitch <= analysis->geometry->block[0] * group->stride_bytes)
        return (struct wg_misalignment){.cause = WG_MISALIGNED_BY_TILE, .bytes = pitch};
    if (pitch > 0)
        return describe_pitch(analysis, group, pitch);
    /* A flat index over the interior hides the pitch, but its rows still start at every phase. */
    bool has_rows =
        walk->is_regular || (walk->is_repeated && wg_is_steady(walk->steps.along[WG_BLOCK_X]));
    if (2 * varying > misaligned)
        return has_rows ? describe_pitch(analysis, group, 0)
                        : (struct wg_misalignment){.cause = WG_MISALIGNED_BY_DATA};
    if (wg_votes_winner(&phases).share > 0.99)
        return describe_offset(analysis, group, rows);
    return (struct wg_misalignment){.cause = WG_MISALIGNED_BY_SHIFTS};
}

struct aligning {
    const struct wg_kernel_analysis *analysis;
    const int64_t *offsets; /* Per site: where its runs shall start, from a boundary. */
    uint64_t boundary_bytes;
};

static uint64_t nearest_boundary(uint64_t address, uint64_t unit)
{
    return (address + unit / 2 - 1) / unit * unit;
}

static void align(const void *context, size_t site, uint32_t warp, struct wg_lane_addresses *lanes)
{
    const struct aligning *aligning = context;
    const struct wg_kernel_analysis *analysis = aligning->analysis;
    const struct wg_walk *walk = &analysis->walks[site];
    int64_t step = wg_step_bytes(&walk->steps, wg_lane_axis(analysis->geometry));
    uint64_t offset = (uint64_t)aligning->offsets[site], lowest = UINT64_MAX, previous = 0,
             shift = 0;
    WG_EACH_LANE (lane, lanes->mask)
        lowest = MIN(lowest, lanes->lane[lane]);
    uint32_t next_lane = WG_LANES;
    WG_EACH_LANE (lane, lanes->mask) {
        uint64_t address = lanes->lane[lane];
        if (lane != next_lane || address != previous + (uint64_t)step) {
            /* Permuted lanes move as one. */
            uint64_t start = step == walk->stride_bytes
                                 ? wg_run_start(analysis->geometry, step, warp, lane, address)
                                 : lowest;
            shift = nearest_boundary(start - offset, aligning->boundary_bytes) + offset - start;
        }
        lanes->lane[lane] += shift;
        previous = address;
        next_lane = lane + 1;
    }
}

void wg_align(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
              struct wg_variant *variant)
{
    WG_CLEANUP(clear_rows) struct rows rows = find_rows(analysis, group);
    WG_AUTO_FREE int64_t *offsets = wg_allocate(analysis->trace->site_count, sizeof *offsets);
    for (const struct row *row = rows.items; row < rows.items + rows.count; row++)
        for (const size_t *site = &group->sites[row->first]; site < &group->sites[row->end]; site++)
            offsets[*site] = wg_distance(anchor_of(analysis, row), analysis->walks[*site].origin);
    int64_t boundary = MAX(wg_misalignment_of(analysis, group).boundary_bytes, WG_SECTOR_BYTES);
    wg_variant_move(variant, group->sites, group->site_count, align,
                    &(struct aligning){analysis, offsets, (uint64_t)boundary});
}

void wg_shift_loads(const struct wg_kernel_analysis *analysis, size_t count,
                    struct wg_variant *variant)
{
    const struct wg_trace *trace = analysis->trace;
    WG_AUTO_FREE int64_t *offsets = wg_allocate(trace->site_count, sizeof *offsets);
    WG_AUTO_FREE size_t *loads = wg_allocate(trace->site_count, sizeof *loads);
    size_t found = 0;
    for (size_t site = 0; site < trace->site_count && found < count; site++) {
        if (trace->sites[site].access == WG_ACCESS_LOAD &&
            analysis->walks[site].form == WG_FORM_RUN &&
            !wg_is_misaligned(&analysis->walks[site]) && !variant->moved_sites[site]) {
            offsets[site] = trace->sites[site].width_bytes;
            loads[found++] = site;
        }
    }
    wg_variant_move(variant, loads, found, align,
                    &(struct aligning){analysis, offsets, WG_SECTOR_BYTES});
}
