#include <string.h>

#include "analyzer/cures/block_shapes.h"
#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

/* The column walk whose cure also cures `group`. As the left factor of a matrix product shows, an
 * array that does not depend on the axis that the lanes take over becomes a broadcast. */
static const struct wg_access_group *find_column(const struct wg_kernel_analysis *analysis,
                                                 const struct wg_access_group *group)
{
    if (group->filler == WG_FILLED_BY_THREADS)
        return group;
    if (group->form != WG_FORM_STRIDED)
        return NULL;
    for (size_t i = 0; i < analysis->groups.count; i++) {
        const struct wg_access_group *column = &analysis->groups.items[i];
        if (column->filler != WG_FILLED_BY_THREADS || column->filling_axis == WG_AXES ||
            wg_pattern_transposed.matches(analysis, column->sites[0]))
            continue;
        struct wg_winner step = group->steps.along[column->filling_axis];
        if (wg_is_steady(step) && step.value == 0)
            return column;
    }
    return NULL;
}

static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    return find_column(analysis, analysis->groups.of_site[site]) != NULL;
}

/* Returns whether the block is narrow along x and wider along the axis that x trades roles with, so
 * that its extents should be traded too. */
static bool trade_extents(const struct wg_kernel_analysis *analysis,
                          const struct wg_access_group *group, struct wg_block_shape *shape)
{
    const uint32_t *block = analysis->geometry->block;
    enum wg_axis axis = find_column(analysis, group)->filling_axis;
    if (axis >= WG_BLOCK_X || block[0] >= WG_LANES || block[axis] <= block[0])
        return false;
    *shape = (struct wg_block_shape){{block[axis], block[1], block[2]}, NAN};
    shape->block[axis] = block[0];
    return true;
}

static void reshape(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                    struct wg_variant *variant)
{
    struct wg_block_shape shape;
    if (trade_extents(analysis, group, &shape))
        wg_adopt_shape(analysis, &shape, variant);
}

/* GCC's and Clang's names for an offloaded loop, whose author never sees a thread index. */
static bool is_from_directives(const struct wg_kernel_analysis *analysis)
{
    const char *name = analysis->recorded->class->name;
    return strstr(name, "_omp_fn") || strstr(name, "__omp_offloading");
}

static char *describe(const struct wg_matched_sites *matched, enum wg_axis axis)
{
    const struct wg_access_group *group = matched->group;
    double pitch = (double)group->stride_bytes;
    if (group->filler != WG_FILLED_BY_THREADS && group->filler != WG_FILLED_BY_LOOP)
        return wg_format("%s go down a column, %.0f bytes apart, and do not depend on %s",
                         matched->accesses, pitch, wg_axis_name(axis));
    enum wg_axis along_rows = group->filler == WG_FILLED_BY_LOOP ? WG_LOOP : axis;
    return wg_format("%s go down columns, %.0f bytes apart, while %s step%s along the rows",
                     matched->accesses, pitch,
                     along_rows == WG_AXES ? "other warps" : wg_axis_name(along_rows),
                     along_rows == WG_AXES ? "" : "s");
}

static char *advise(const struct wg_kernel_analysis *analysis, enum wg_axis axis)
{
    const char *lanes = wg_axis_name(wg_lane_axis(analysis->geometry));
    if (is_from_directives(analysis))
        return wg_format("Interchange the loops, so that the innermost parallel loop gives the "
                         "index that is contiguous in memory.");
    if (axis == WG_AXES)
        return wg_format("Let %s, or the innermost parallel loop, give the index that is "
                         "contiguous in memory: the remainder of a flat index, not its quotient.",
                         lanes);
    if (axis == WG_BLOCK_X &&
        wg_geometry_threads(analysis->geometry) == analysis->geometry->block[0])
        return wg_format("Let threadIdx.x give the index that is contiguous in memory, which now "
                         "follows blockIdx.x. Where one flat index is split, make that index its "
                         "remainder and the other its quotient.");
    return wg_format("Swap the roles of %s and %s, and the grid's extents with them, so that %s "
                     "gives the index that is contiguous in memory.",
                     lanes, wg_axis_name(axis), lanes);
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    const struct wg_access_group *group = matched->group;
    enum wg_axis axis = find_column(analysis, group)->filling_axis;
    finding->pitch_bytes = (double)group->stride_bytes;
    finding->description = describe(matched, axis);
    finding->advice = advise(analysis, axis);
    struct wg_block_shape shape;
    const uint32_t *now = analysis->geometry->block;
    if (!is_from_directives(analysis) && trade_extents(analysis, group, &shape))
        wg_sentence_add(&finding->advice,
                        "Launch blocks of %u×%u×%u instead of %u×%u×%u, in that swapped grid.",
                        shape.block[0], shape.block[1], shape.block[2], now[0], now[1], now[2]);
    if (wg_turned_stride(group))
        wg_notes_add(&finding->notes,
                     "Lanes will then be %.0f bytes apart, as the rows hold records.",
                     (double)wg_turned_stride(group));
    finding->cures = WG_CURE(SWAP_AXES);
    return WG_REMEDY_MECHANICAL;
}

const struct wg_pattern wg_pattern_swapped_axes = {
    .key = "swapped-axes",
    .summary = "A warp's lanes lie in different rows, while another axis walks along memory.",
    .matches = matches,
    .explain = explain,
    .cure = wg_layout_turn,
    .reshape = reshape,
    .maps_threads = true,
};
