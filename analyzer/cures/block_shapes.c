#include "analyzer/cures/block_shapes.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/cures/retile.h"
#include "base/compare.h"
#include "base/memory.h"
#include "model/calibration.h"

struct candidate {
    struct wg_block_shape shape;
    double l2_sectors, dram_bytes;
    size_t preference; /* Breaks ties. */
};

struct candidates {
    struct candidate *items; /* The launched shape first. */
    size_t count;
};

static void add(struct candidates *list, const struct wg_tiling *tiling, const uint32_t *block)
{
    for (size_t i = 0; i < list->count; i++)
        if (memcmp(list->items[i].shape.block, block, sizeof tiling->geometry.block) == 0)
            return;
    if (!wg_tiling_allows(tiling, block))
        return;
    struct candidate candidate = {{{block[0], block[1], block[2]}, NAN}, .preference = list->count};
    *WG_APPEND(list->items, list->count) = candidate;
}

/* Every split of `threads` into powers of two that leaves the fixed axes alone. */
static void add_splits(struct candidates *list, const struct wg_tiling *tiling, uint32_t threads)
{
    /* Deeper blocks spread over more planes than their reuse pays for, which the model misses. */
    enum { MOST_THREADS = 1024, DEEPEST = 4 };
    for (uint32_t z = 1; z <= DEEPEST; z *= 2) {
        for (uint32_t y = 1; y * z <= threads; y *= 2) {
            uint32_t block[WG_DIMENSIONS] = {threads / y / z, y, z};
            for (int d = 0; d < WG_DIMENSIONS; d++)
                block[d] = tiling->is_fixed[d] ? tiling->geometry.block[d] : block[d];
            uint32_t total = block[0] * block[1] * block[2];
            bool fills_lanes =
                block[0] >= WG_LANES || block[0] >= tiling->extent[0] || tiling->is_fixed[0];
            if (fills_lanes && total >= 2 * WG_LANES && total <= MOST_THREADS)
                add(list, tiling, block);
        }
    }
}

/* Blocks as wide as the grid or half of it, where no power of two is: rows then have fewer seams.
 */
static void add_rows(struct candidates *list, const struct wg_tiling *tiling)
{
    enum { FEWEST_THREADS = 128, MOST_THREADS = 1024 };
    for (uint64_t parts = 1; parts <= 2; parts++) {
        uint64_t width = wg_round_up(tiling->extent[0], parts * WG_LANES) / parts;
        for (uint32_t y = 1; y <= 4 && width * y <= MOST_THREADS; y *= 2)
            if (width * y >= FEWEST_THREADS && !powerof2(width))
                add(list, tiling, (uint32_t[]){(uint32_t)width, y, 1});
    }
}

static struct candidates list_candidates(const struct wg_tiling *tiling)
{
    enum { FEW = 8 };
    static const uint32_t usual[] = {256, 128, 512}, unusual[] = {1024, 64};
    struct candidates list = {0};
    add(&list, tiling, tiling->geometry.block);
    uint32_t threads = wg_geometry_threads(&tiling->geometry);
    if (powerof2(threads) && tiling->geometry.block[0] < WG_LANES)
        add_splits(&list, tiling, threads);
    for (size_t i = 0; i < WG_COUNT(usual); i++)
        add_splits(&list, tiling, usual[i]);
    add_rows(&list, tiling);
    for (size_t i = 0; i < WG_COUNT(unusual) && list.count < FEW; i++)
        add_splits(&list, tiling, unusual[i]);
    return list;
}

static double atomic_sectors(const struct wg_trace *trace)
{
    double sectors = 0;
    for (size_t i = 0; i < trace->site_count; i++)
        sectors += trace->sites[i].access == WG_ACCESS_ATOMIC ? (double)trace->sites[i].sectors : 0;
    return sectors;
}

/* The new sample may miss the atomics, but the same lanes still meet at the same addresses. */
static double atomics_us(const struct wg_kernel_analysis *analysis, const struct wg_trace *retiled)
{
    return analysis->prediction.resource_us[WG_RESOURCE_ATOMIC] *
           fmin(1, atomic_sectors(retiled) / atomic_sectors(analysis->trace));
}

static void try_shape(const struct wg_kernel_analysis *analysis, const struct wg_tiling *tiling,
                      struct candidate *candidate)
{
    struct wg_variant variant;
    struct wg_prediction prediction;
    wg_variant_init(analysis->kernel, &variant);
    wg_retile(tiling, candidate->shape.block, &analysis->calibration->device, &variant);
    struct wg_error *error = wg_predict(&variant.kernel, analysis->calibration, &prediction, NULL);
    if (!error) {
        candidate->shape.predicted_us =
            fmax(prediction.time_us, atomics_us(analysis, &variant.trace));
        candidate->l2_sectors = prediction.traffic.l2_read_sectors;
        candidate->dram_bytes = prediction.traffic.dram_read_bytes;
    }
    wg_error_destroy(error);
    wg_variant_clear(&variant);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->shape.predicted_us != b->shape.predicted_us)
        return a->shape.predicted_us < b->shape.predicted_us ? -1 : 1;
    return WG_COMPARE(a->preference, b->preference);
}

static struct wg_ranking rank(struct candidates list, double scale)
{
    struct candidate launched = list.items[0];
    struct wg_ranking ranking = {wg_allocate(list.count, sizeof *ranking.shapes), .scale = scale};
    for (size_t i = 0; i < list.count; i++)
        if (isfinite(list.items[i].shape.predicted_us))
            list.items[ranking.count++] = list.items[i];
    qsort(list.items, ranking.count, sizeof *list.items, compare_candidates);
    for (size_t i = 0; i < ranking.count; i++) {
        ranking.shapes[i] = list.items[i].shape;
        ranking.shapes[i].predicted_us *= scale;
    }
    ranking.best_saves_traffic = list.items[0].l2_sectors < 0.9 * launched.l2_sectors ||
                                 list.items[0].dram_bytes < 0.9 * launched.dram_bytes;
    return ranking;
}

/* If the affine form cannot reproduce the launch that was recorded, it proves nothing. */
static double scale_of(const struct wg_kernel_analysis *analysis, double retiled_us)
{
    double scale = analysis->prediction.time_us / retiled_us;
    return scale > 0.8 && scale < 1.25 ? scale : NAN;
}

double wg_retiled_scale(const struct wg_kernel_analysis *analysis)
{
    const uint32_t *block = analysis->geometry->block;
    WG_CLEANUP(wg_variant_clear) struct wg_variant variant;
    wg_variant_init(analysis->kernel, &variant);
    return wg_adopt_shape(analysis, &(struct wg_block_shape){{block[0], block[1], block[2]}, NAN},
                          &variant)
               ? scale_of(analysis, wg_predict_variant(analysis, &variant.kernel))
               : NAN;
}

struct wg_ranking wg_rank_block_shapes(const struct wg_kernel_analysis *analysis)
{
    struct wg_ranking ranking = {.scale = 1};
    if (analysis->unpriced)
        return ranking;
    struct wg_tiling *tiling =
        wg_tiling_create(analysis, analysis->trace, &analysis->by_site, analysis->walks);
    if (!tiling)
        return ranking;
    struct candidates list = list_candidates(tiling);
    if (list.count > 1)
        try_shape(analysis, tiling, &list.items[0]);
    double scale = scale_of(analysis, list.items[0].shape.predicted_us);
    if (!isnan(scale)) {
#pragma omp taskloop grainsize(1)
        for (size_t i = 1; i < list.count; i++)
            try_shape(analysis, tiling, &list.items[i]);
        ranking = rank(list, scale);
    }
    free(list.items);
    wg_tiling_destroy(tiling);
    return ranking;
}

const struct wg_block_shape *wg_widened_shape(const struct wg_kernel_analysis *analysis)
{
    enum { FEWEST_THREADS = 128, USUAL_THREADS = 256 };
    uint32_t threads = wg_geometry_threads(analysis->geometry);
    const struct wg_block_shape *best = NULL;
    for (size_t i = 0; i < analysis->ranking.count; i++) {
        const struct wg_block_shape *shape = &analysis->ranking.shapes[i];
        if (shape->block[0] <= analysis->geometry->block[0])
            continue;
        if (shape->block[0] * shape->block[1] * shape->block[2] ==
            (threads < FEWEST_THREADS ? USUAL_THREADS : wg_round_up(threads, WG_LANES)))
            return shape;
        best = best ? best : shape;
    }
    return best;
}

bool wg_adopt_shape(const struct wg_kernel_analysis *analysis, const struct wg_block_shape *shape,
                    struct wg_variant *variant)
{
    struct wg_request_index by_site = wg_request_index_create(analysis->geometry, &variant->trace);
    WG_AUTO_FREE struct wg_walk *walks =
        wg_walks_measure(analysis->geometry, &variant->trace, &by_site);
    struct wg_tiling *tiling = wg_tiling_create(analysis, &variant->trace, &by_site, walks);
    wg_request_index_clear(&by_site);
    const uint32_t *block = shape->block;
    if (tiling && wg_tiling_allows(tiling, block))
        wg_retile(tiling, block, &analysis->calibration->device, variant);
    wg_tiling_destroy(tiling);
    return variant->is_retiled;
}

char *wg_shape_advice(const struct wg_geometry *geometry, const uint32_t best[3])
{
    const uint32_t *now = geometry->block, *old = geometry->grid;
    uint64_t grid[WG_DIMENSIONS];
    bool overhangs = false;
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        uint64_t extent = (uint64_t)old[d] * now[d];
        grid[d] = (extent + best[d] - 1) / best[d];
        overhangs |= extent % best[d] != 0;
    }
    bool adds_axis = (now[1] == 1 && best[1] > 1) || (now[2] == 1 && best[2] > 1);
    return wg_format("Launch blocks of %u×%u×%u instead of %u×%u×%u%s. The grid goes from %u×%u×%u "
                     "to %" PRIu64 "×%" PRIu64 "×%" PRIu64 "%s.",
                     best[0], best[1], best[2], now[0], now[1], now[2],
                     adds_axis ? ", indexing every axis by blockIdx * blockDim + threadIdx" : "",
                     old[0], old[1], old[2], grid[0], grid[1], grid[2],
                     overhangs ? ", which needs a bounds check" : "");
}
