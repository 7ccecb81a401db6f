#include <sys/param.h>

#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

/* An access group of comparable size that lanes walk along its rows, which a swap of axes would
 * spoil. A vector that is indexed by the lanes does not count: it would become a broadcast. */
static const struct wg_access_group *find_row_walker(const struct wg_kernel_analysis *analysis,
                                                     const struct wg_access_group *column)
{
    enum { COMPARABLE = 8 };
    uint64_t span = column->highest_address - column->lowest_address;
    for (size_t i = 0; i < analysis->groups.count; i++) {
        const struct wg_access_group *other = &analysis->groups.items[i];
        bool is_by_row = other->form == WG_FORM_RUN || other->form == WG_FORM_SHORT_ROWS ||
                         (other->form == WG_FORM_STRIDED && other->filler != WG_FILLED_BY_THREADS &&
                          other->stride_bytes <= WG_SECTOR_BYTES);
        if (is_by_row && other->highest_address - other->lowest_address >= span / COMPARABLE &&
            other->requests * COMPARABLE * COMPARABLE >= column->requests)
            return other;
    }
    return NULL;
}

static size_t count_matrices(const struct wg_kernel_analysis *analysis,
                             const struct wg_access_group *like)
{
    size_t count = 0;
    for (size_t i = 0; i < analysis->groups.count; i++)
        count += 2 * analysis->groups.items[i].requests > like->requests;
    return count;
}

static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_access_group *group = analysis->groups.of_site[site];
    if (group->filler == WG_FILLED_BY_THREADS)
        return find_row_walker(analysis, group);
    /* A thread that copies a long row to a column transposes too. */
    bool is_long_run =
        group->filler == WG_FILLED_BY_LOOP && group->stride_bytes > 2 * WG_CHUNK_BYTES;
    const struct wg_access_group *by_row = is_long_run ? find_row_walker(analysis, group) : NULL;
    return by_row && by_row->form == WG_FORM_RUN && 2 * by_row->requests > group->requests &&
           analysis->trace->sites[by_row->sites[0]].access != analysis->trace->sites[site].access &&
           count_matrices(analysis, group) == 2;
}

/* A square block is its own tile. Any other moves a 32×32 one, in several elements per thread. */
static uint32_t tile_side(const struct wg_geometry *geometry)
{
    return geometry->block[0] == geometry->block[1] && geometry->block[0] >= 16 ? geometry->block[0]
                                                                                : WG_LANES;
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    const struct wg_access_group *by_row = find_row_walker(analysis, matched->group);
    finding->pitch_bytes = (double)matched->group->stride_bytes;
    finding->description = wg_format(
        "%s go down columns, %.0f bytes apart, while %s is %swalked along rows", matched->accesses,
        finding->pitch_bytes,
        by_row->array == matched->group->array ? "it" : analysis->arrays.items[by_row->array].label,
        by_row->array == matched->group->array ? "also " : "");
    uint32_t side = tile_side(analysis->geometry);
    finding->advice = wg_format(
        "Let each block stage %u×%u elements in shared memory, declared [%u][%u]: fill the tile "
        "along the rows of one array, synchronise, and empty it along the rows of the other.",
        side, side, side, side + 1);
    finding->cures = WG_CURE(TILE);
    wg_finding_wish(wg_records_of(matched->group, WG_TRIAL_STRUCT_OF_ARRAYS), finding);
    return WG_REMEDY_MECHANICAL;
}

/* How often a thread loads, and how often it stores and then loads again. */
static void count_loads(const struct wg_kernel_analysis *analysis, uint32_t *loads,
                        uint32_t *batches)
{
    const struct wg_warp *warp = analysis->by_site.typical;
    bool was_load = false;
    for (uint32_t k = 0; k < warp->request_count; k++) {
        size_t site = analysis->trace->requests[warp->first_request + k].site;
        bool is_load = analysis->trace->sites[site].access == WG_ACCESS_LOAD;
        if (!analysis->groups.of_site[site])
            continue;
        *loads += is_load;
        *batches += is_load && !was_load;
        was_load = is_load;
    }
}

/* A thread has all its elements of the tile in flight at once, even where stores used to come
 * between its loads. */
static void batch_loads(const struct wg_kernel_analysis *analysis, struct wg_variant *variant)
{
    enum { MOST_IN_FLIGHT = 4 };
    uint32_t side = tile_side(analysis->geometry), loads = 0, batches = 0;
    uint32_t elements = MIN(side * side / wg_geometry_threads(analysis->geometry), MOST_IN_FLIGHT);
    count_loads(analysis, &loads, &batches);
    uint32_t factor = loads ? elements * batches / loads : 0;
    if (factor < 2 || variant->kernel.change.coarsening)
        return;
    wg_variant_scale_grid(variant, MIN(batches, factor));
    variant->trace.longest_warp_requests /= MIN(batches, factor);
    variant->kernel.change.coarsening = factor;
}

static void cure(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                 struct wg_variant *variant)
{
    wg_layout_turn(analysis, group, variant);
    batch_loads(analysis, variant);
    uint32_t side = tile_side(analysis->geometry);
    wg_variant_stage(variant, group->sites, group->site_count,
                     side * (side + 1) * group->widest_bytes);
}

const struct wg_pattern wg_pattern_transposed = {
    .key = "transposed",
    .summary = "A warp touches rows in one array and columns in another.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
};
