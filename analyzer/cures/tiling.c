#include "analyzer/cures/tiling.h"

#include "base/memory.h"

/* The share of requests that may come from sites that do not fit, such as those at a boundary. */
static const double TOLERATED_SHARE = 0.02;

static bool is_affine(const struct wg_geometry *geometry, const struct wg_steps *steps)
{
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        if ((geometry->block[d] > 1 && !wg_is_steady(steps->along[WG_THREAD_X + d])) ||
            (geometry->grid[d] > 1 && !wg_is_steady(steps->along[WG_BLOCK_X + d])))
            return false;
    }
    return true;
}

static bool is_seamless(const struct wg_geometry *geometry, const struct wg_steps *steps, int d)
{
    return geometry->block[d] == 1 || geometry->grid[d] == 1 ||
           wg_step_bytes(steps, WG_BLOCK_X + d) ==
               wg_step_bytes(steps, WG_THREAD_X + d) * geometry->block[d];
}

/* A site that wraps around the grid at the sampled blocks has a wrong step, which its group's
 * corrects. Steps that are the same along x and differ elsewhere are rare by comparison. */
static struct wg_steps settle_steps(const struct wg_steps *own, const struct wg_access_group *group)
{
    struct wg_steps steps = *own;
    for (int axis = 0; group && axis < WG_LOOP; axis++)
        if (group->steps.along[axis].share >= 0.7)
            steps.along[axis] = group->steps.along[axis];
    return steps;
}

static bool find_steps(struct wg_tiling *tiling, const struct wg_trace *trace,
                       const struct wg_walk *walks, const struct wg_access_groups *groups)
{
    const struct wg_geometry *geometry = &tiling->geometry;
    double requests = 0, misfits = 0, seams[WG_DIMENSIONS] = {0};
    for (size_t site = 0; site < trace->site_count; site++) {
        double weight = (double)trace->sites[site].requests;
        if (trace->sites[site].space == WG_SPACE_LOCAL || weight == 0)
            continue;
        if (trace->sites[site].space != WG_SPACE_GLOBAL)
            return false;
        tiling->steps[site] = settle_steps(&walks[site].steps, groups->of_site[site]);
        bool fits =
            walks[site].form != WG_FORM_SCATTERED && is_affine(geometry, &tiling->steps[site]);
        requests += weight;
        misfits += fits ? 0 : weight;
        for (int d = 0; fits && d < WG_DIMENSIONS; d++)
            seams[d] += is_seamless(geometry, &tiling->steps[site], d) ? 0 : weight;
    }
    for (int d = 0; d < WG_DIMENSIONS; d++)
        tiling->is_fixed[d] = seams[d] > TOLERATED_SHARE * requests;
    return requests > 0 && misfits <= TOLERATED_SHARE * requests;
}

static void copy_typical_warp(struct wg_tiling *tiling, const struct wg_trace *trace,
                              const struct wg_warp *typical)
{
    tiling->request_count = typical->request_count;
    tiling->total_requests = typical->total_requests;
    tiling->requests = wg_duplicate(&trace->requests[typical->first_request],
                                    typical->request_count, sizeof *tiling->requests);
    uint32_t active = 0;
    for (uint32_t k = 0; k < tiling->request_count; k++)
        active |= tiling->requests[k].mask;
    for (uint32_t k = 0; k < tiling->request_count; k++) {
        struct wg_request *request = &tiling->requests[k];
        request->base = wg_steps_constant(&tiling->steps[request->site], &tiling->geometry, trace,
                                          (struct wg_sampled_request){typical, request});
        /* A few idle lanes are this warp's accident; a mostly idle request is the code's doing. */
        if (2 * __builtin_popcount(request->mask) > __builtin_popcount(active))
            request->mask = UINT32_MAX;
    }
}

struct wg_tiling *wg_tiling_create(const struct wg_kernel_analysis *analysis,
                                   const struct wg_trace *trace,
                                   const struct wg_request_index *by_site,
                                   const struct wg_walk *walks)
{
    const struct wg_geometry *geometry = analysis->geometry;
    const uint32_t *cluster = geometry->cluster;
    /* Shared tiles tie the code to its block, whether or not their accesses were traced. */
    if (!by_site->typical || geometry->shared_bytes > 0 || cluster[0] > 1 || cluster[1] > 1 ||
        cluster[2] > 1)
        return NULL;
    struct wg_tiling *tiling = wg_allocate(1, sizeof *tiling);
    tiling->geometry = *geometry;
    tiling->steps = wg_allocate(trace->site_count, sizeof *tiling->steps);
    for (int d = 0; d < WG_DIMENSIONS; d++)
        tiling->extent[d] = (uint64_t)geometry->grid[d] * geometry->block[d];
    struct wg_access_groups groups = wg_access_groups_find(trace, &analysis->arrays, walks);
    bool fits = find_steps(tiling, trace, walks, &groups);
    wg_access_groups_clear(&groups);
    if (!fits) {
        wg_tiling_destroy(tiling);
        return NULL;
    }
    copy_typical_warp(tiling, trace, by_site->typical);
    return tiling;
}

void wg_tiling_destroy(struct wg_tiling *tiling)
{
    if (!tiling)
        return;
    free(tiling->steps);
    free(tiling->requests);
    free(tiling);
}

bool wg_tiling_allows(const struct wg_tiling *tiling, const uint32_t block[WG_DIMENSIONS])
{
    static const uint64_t most_blocks[WG_DIMENSIONS] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        if (block[d] == tiling->geometry.block[d])
            continue;
        if (tiling->is_fixed[d] || block[d] >= 2 * tiling->extent[d] ||
            (tiling->extent[d] + block[d] - 1) / block[d] > most_blocks[d])
            return false;
    }
    return true;
}
