#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/cures/block_shapes.h"
#include "analyzer/cures/coarsening.h"
#include "analyzer/cures/loading_ahead.h"
#include "analyzer/cures/smaller_blocks.h"
#include "analyzer/dataflow/loops.h"
#include "analyzer/limits/limit.h"
#include "analyzer/sentences.h"
#include "base/memory.h"
#include "base/occupancy.h"
#include "model/calibration.h"

/* One way to get more bytes in flight. */
struct option {
    double time_us;
    char *advice; /* NULL if it does not apply. */
    enum wg_cure cure;
    const char *deed; /* As in wg_finding. */
    bool is_bound;
    bool only_reshapes; /* Blocks keep their number of threads. */
    bool is_outer; /* It concerns the loop of `outer_site`, and not that of the busiest loads. */
    size_t outer_site;
};

static struct option try_shape(const struct wg_kernel_analysis *analysis,
                               const struct wg_kernel_report *kernel)
{
    if (!wg_shape_matters(analysis, kernel) || analysis->ranking.best_saves_traffic)
        return (struct option){0};
    const struct wg_block_shape *best = analysis->ranking.shapes;
    return (struct option){best->predicted_us, wg_shape_advice(analysis->geometry, best->block),
                           WG_CURE_BLOCK_SHAPE,
                           .only_reshapes = best->block[0] * best->block[1] * best->block[2] ==
                                            wg_geometry_threads(analysis->geometry)};
}

/* For a kernel whose shapes could not be ranked. Another cure that halves its time goes first. */
static struct option try_smaller_blocks(const struct wg_kernel_analysis *analysis,
                                        const struct wg_kernel_report *kernel)
{
    if (analysis->language == WG_TRITON ||
        wg_saved_share(analysis, kernel->predicted_fixed_us) >= 0.5)
        return (struct option){0};
    struct wg_block_shape best = wg_best_smaller_block(analysis);
    if (isnan(best.predicted_us))
        return (struct option){0};
    return (struct option){best.predicted_us, wg_shape_advice(analysis->geometry, best.block),
                           .cure = WG_CURE_BLOCK_SHAPE};
}

static struct option try_coarsening(const struct wg_kernel_analysis *analysis, uint32_t factor)
{
    struct wg_kernel cured = *analysis->kernel;
    const uint32_t *grid = analysis->geometry->grid;
    char axis = "xyz"[grid[0] >= factor ? 0 : grid[1] >= factor ? 1 : 2];
    if (analysis->prediction.waves < factor || !wg_coarsen(analysis, factor, &cured))
        return (struct option){0};
    return (struct option){
        wg_predict_variant(analysis, &cured),
        wg_format("Give each thread the work of %u, blockDim.%c apart, in a grid that much smaller "
                  "along %c, and issue all their loads before the first use. Vector loads do the "
                  "same.",
                  factor, axis, axis),
        /* A shared tile would have to grow too. */
        WG_CURE_COARSEN, .is_bound = analysis->geometry->shared_bytes > 0};
}

static struct option try_more_blocks(const struct wg_kernel_analysis *analysis)
{
    enum { SHORTEST_WARP_REQUESTS = 16, MOST = 64 };
    struct wg_trace trace = *analysis->trace;
    double factor = floor(fmin(fmin(1 / analysis->prediction.waves, MOST),
                               (double)trace.longest_warp_requests / SHORTEST_WARP_REQUESTS));
    bool is_outer;
    size_t site = wg_long_looping_site(analysis, factor, &is_outer);
    if (!(factor >= 2) || site == WG_NO_LOOPING_SITE || !wg_kernel_steps_may_part(analysis, site))
        return (struct option){0};
    struct wg_kernel cured = *analysis->kernel;
    cured.trace = &trace;
    cured.geometry.grid[0] *= (uint32_t)factor;
    trace.longest_warp_requests /= (uint32_t)factor;
    return (struct option){
        wg_predict_variant(analysis, &cured),
        wg_format("The grid fills %.2g%% of the GPU. Split each thread's %s over %.0f times as "
                  "many blocks%s.",
                  100 * analysis->prediction.waves, is_outer ? "outer loop" : "loop", factor,
                  wg_loop_dependence(analysis, site) == WG_STEPS_REDUCE
                      ? ", and combine the partial results with atomics or a second pass"
                      : ""),
        WG_CURE_SPLIT_LOOP,
        .is_bound = true,
        .is_outer = is_outer,
        .outer_site = site};
}

/* What a loop's code does with global memory. */
struct loop_traffic {
    uint32_t stores;
    uint32_t most_loads_together; /* Of one array, with no store between. */
    double sectors, l2_sectors;   /* Of its loads. */
};

static struct loop_traffic traffic_in(const struct wg_kernel_analysis *analysis,
                                      struct wg_loop loop)
{
    struct loop_traffic traffic = {0};
    WG_AUTO_FREE uint32_t *together = wg_allocate(analysis->arrays.count, sizeof *together);
    for (size_t i = 0; i < analysis->trace->site_count; i++) {
        const struct wg_site *site = &analysis->trace->sites[i];
        size_t array = analysis->arrays.of_site[i];
        if (array == WG_NO_ARRAY || !wg_loop_holds(loop, site->offset))
            continue;
        if (wg_site_writes(site)) {
            traffic.stores++;
            memset(together, 0, analysis->arrays.count * sizeof *together);
            continue;
        }
        together[array]++;
        traffic.most_loads_together = MAX(traffic.most_loads_together, together[array]);
        traffic.sectors += (double)site->sectors;
        traffic.l2_sectors += analysis->traffic[i].l2_sectors;
    }
    return traffic;
}

/* What is left for a loop whose steps must stay in order. */
static struct option try_loading_ahead(const struct wg_kernel_analysis *analysis)
{
    enum { STEPS = 2 * WG_UNROLLED_STEPS };
    size_t site = wg_busiest_looping_site(analysis);
    if (site == WG_NO_LOOPING_SITE || wg_loop_dependence(analysis, site) != WG_STEPS_RECUR)
        return (struct option){0};
    struct loop_traffic traffic =
        traffic_in(analysis, wg_loop_around(analysis->kernel, analysis->trace->sites[site].offset));
    if (traffic.most_loads_together >= STEPS)
        return (struct option){0};
    /* Without a store in the way, the compiler may have had its reasons. And where L1 serves the
     * loads, the wait is mostly for the arithmetic. */
    return (struct option){
        wg_predict_loading_ahead(analysis, STEPS),
        wg_format("Each step of the loop needs the one before, so keep them in order, but load the "
                  "values of %d steps into local arrays before computing and storing the first.",
                  STEPS),
        WG_CURE_LOAD_AHEAD,
        .is_bound = traffic.stores == 0 || traffic.l2_sectors < traffic.sectors / 2};
}

/* Lowers one of the kernel's needs until a third more blocks fit on an SM. */
static bool shrink(const struct wg_kernel_analysis *analysis, struct wg_geometry *geometry,
                   uint32_t *need, uint32_t unit)
{
    const struct wg_device *device = &analysis->calibration->device;
    uint32_t before = wg_resident_blocks(device, geometry), least = *need / 2;
    if (analysis->prediction.waves <= 1 || *need > 1024 * unit)
        return false;
    for (*need -= *need % unit; *need >= least && *need >= unit; *need -= unit)
        if (3 * wg_resident_blocks(device, geometry) >= 4 * before)
            return true;
    return false;
}

static struct option try_fewer_registers(const struct wg_kernel_analysis *analysis)
{
    struct wg_kernel cured = *analysis->kernel;
    struct wg_geometry *geometry = &cured.geometry;
    if (!shrink(analysis, geometry, &geometry->registers, 8))
        return (struct option){0};
    return (struct option){
        wg_predict_variant(analysis, &cured),
        wg_format("Cap the registers at %u instead of %u, with __launch_bounds__(%u, %u), if that "
                  "causes no spills.",
                  geometry->registers, analysis->geometry->registers, wg_geometry_threads(geometry),
                  wg_resident_blocks(&analysis->calibration->device, geometry)),
        WG_CURE_REGISTERS, .is_bound = true};
}

static struct option try_less_shared_memory(const struct wg_kernel_analysis *analysis)
{
    struct wg_kernel cured = *analysis->kernel;
    struct wg_geometry *geometry = &cured.geometry;
    if (!shrink(analysis, geometry, &geometry->shared_bytes, 1024))
        return (struct option){0};
    return (struct option){
        wg_predict_variant(analysis, &cured),
        wg_format(
            "Use at most %u bytes of shared memory per block instead of %u, so that %u blocks "
            "fit on an SM.",
            geometry->shared_bytes, analysis->geometry->shared_bytes,
            wg_resident_blocks(&analysis->calibration->device, geometry)),
        WG_CURE_TILE, "Use less shared memory", .is_bound = true};
}

static bool has_room(const struct wg_prediction *prediction)
{
    for (int resource = 0; resource < WG_RESOURCE_COUNT; resource++)
        if (resource != WG_RESOURCE_LATENCY && resource != WG_RESOURCE_DISPATCH &&
            resource != WG_RESOURCE_ISSUE &&
            prediction->resource_us[resource] > (1 - WG_WORTHWHILE_SHARE) * prediction->time_us)
            return false;
    return true;
}

static char *describe(const struct wg_kernel_analysis *analysis, const struct option *option)
{
    const struct wg_prediction *prediction = &analysis->prediction;
    if (option->only_reshapes)
        return wg_format("blocks of this shape keep the memory less busy than others would");
    if (prediction->bound == WG_RESOURCE_DISPATCH)
        return wg_format("blocks do so little that starting them sets the pace");
    if (prediction->waves < 0.5)
        return wg_format("the grid has too few threads to keep enough bytes in flight");
    return wg_format("each thread has too few bytes in flight, with %.0f warps per SM",
                     ceil(prediction->resident_warps * fmin(1, prediction->waves)));
}

static void report(const struct wg_kernel_analysis *analysis, const struct option *option,
                   struct wg_kernel_report *kernel)
{
    struct wg_sites sites = {0};
    if (option->is_outer)
        *WG_APPEND(sites.items, sites.count) = option->outer_site;
    for (int access = WG_ACCESS_LOAD; access < WG_ACCESS_BARRIER && sites.count == 0; access++)
        for (size_t site = 0; site < analysis->trace->site_count; site++)
            if (analysis->groups.of_site[site] &&
                (int)analysis->trace->sites[site].access == access)
                *WG_APPEND(sites.items, sites.count) = site;
    struct wg_finding *finding =
        wg_finding_add(analysis, "low-parallelism",
                       "Too few bytes are in flight to keep the memory busy.", sites, kernel);
    free(sites.items);
    finding->description = describe(analysis, option);
    finding->advice = wg_format("%s", option->advice);
    finding->cures = WG_CURE_BIT(option->cure);
    if (finding->cures & (WG_CURE(COARSEN) | WG_CURE(LOAD_AHEAD)) && analysis->language == WG_CUDA)
        wg_sentence_add(&finding->advice, "%s", wg_load_fence_advice);
    finding->deed = option->deed;
    finding->saving_is_bound = option->is_bound;
    wg_finding_price(analysis, option->time_us, finding);
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    if (analysis->unpriced || analysis->groups.count == 0)
        return;
    /* By effort: the first that comes near the best is the one to recommend. Another shape may ease
     * the very resource that leaves the others no room. */
    struct option options[6] = {analysis->ranking.count > 0 ? try_shape(analysis, kernel)
                                                            : try_smaller_blocks(analysis, kernel)};
    if (has_room(&analysis->prediction)) {
        options[1] = try_more_blocks(analysis);
        options[2] = try_coarsening(analysis, 4);
        options[3] = try_loading_ahead(analysis);
        options[4] = try_fewer_registers(analysis);
        options[5] = try_less_shared_memory(analysis);
    }
    double best = 0;
    for (size_t i = 0; i < WG_COUNT(options); i++)
        best = options[i].advice ? fmax(best, wg_saved_share(analysis, options[i].time_us)) : best;
    double enough = fmax(0.7 * best, wg_least_share(analysis, WG_WORTHWHILE_SHARE));
    for (size_t i = 0; i < WG_COUNT(options); i++) {
        if (options[i].advice && wg_saved_share(analysis, options[i].time_us) >= enough) {
            report(analysis, &options[i], kernel);
            enough = INFINITY;
        }
        free(options[i].advice);
    }
}

const struct wg_limit wg_limit_low_parallelism = {find};
