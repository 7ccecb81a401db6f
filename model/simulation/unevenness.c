#include "model/simulation/unevenness.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* The first sampled warp of each sampled block, and one past the last. The caller frees them. */
static size_t *find_blocks(const struct wg_trace *trace, uint32_t block_warps, size_t *count)
{
    enum { MOST_WARPS = 1024 };
    size_t *firsts = NULL, end = 0;
    *count = 0;
    for (; end < trace->warp_count && trace->warps[end].run != WG_NEIGHBOUR_RUN; end++) {
        if (end > 0 && trace->warps[end].block == trace->warps[end - 1].block)
            continue;
        if (*count * block_warps >= MOST_WARPS)
            break;
        *WG_APPEND(firsts, *count) = end;
    }
    *WG_APPEND(firsts, *count) = end;
    --*count;
    return firsts;
}

static bool is_cut_short(const struct wg_trace *trace)
{
    for (size_t i = 0; i < trace->warp_count; i++)
        if (trace->warps[i].request_count < trace->warps[i].total_requests)
            return true;
    return false;
}

/* Where the sample holds only the start of warps, all their loops are taken to grow together. */
static void count_runs(const struct wg_trace *trace, const struct wg_warp *warp, bool is_cut,
                       double grid_warps, float *runs)
{
    for (uint32_t i = 0; i < warp->request_count; i++)
        runs[trace->requests[warp->first_request + i].site]++;
    for (size_t site = 0; is_cut && site < trace->site_count; site++)
        runs[site] = trace->sites[site].requests > 2 * grid_warps ? (float)warp->total_requests
                                                                  : (float)(runs[site] > 0);
}

/* The runs of each site by each warp of the sampled blocks. The caller frees them. */
static float *sampled_runs(const struct wg_trace *trace, const size_t *firsts, size_t blocks,
                           const struct wg_sm_share *share)
{
    size_t sites = trace->site_count;
    float *runs = wg_allocate(blocks * share->block_warps * sites, sizeof *runs);
    bool is_cut = is_cut_short(trace);
    for (size_t block = 0; block < blocks; block++)
        for (size_t i = firsts[block]; i < firsts[block + 1]; i++)
            if (trace->warps[i].warp < share->block_warps)
                count_runs(trace, &trace->warps[i], is_cut, share->grid_warps,
                           &runs[(block * share->block_warps + trace->warps[i].warp) * sites]);
    return runs;
}

/* The first of the `count` sampled blocks in a row that make the most requests. */
static size_t busiest_blocks(const struct wg_trace *trace, const size_t *firsts, size_t sampled,
                             size_t count)
{
    size_t best = 0;
    double most = 0;
    for (size_t first = 0; first + count <= sampled; first += count) {
        double requests = 0;
        for (size_t i = firsts[first]; i < firsts[first + count]; i++)
            requests += trace->warps[i].total_requests;
        best = requests > most ? first : best;
        most = fmax(most, requests);
    }
    return best;
}

/* Divides the factors by the mean of `runs`, and finds the longest warp. */
static void normalise(const struct wg_trace *trace, const float *runs, size_t run_warps,
                      uint32_t warps, double grid_warps, struct wg_unevenness *unevenness)
{
    size_t sites = trace->site_count;
    WG_AUTO_FREE double *means = wg_allocate(sites, sizeof *means);
    for (size_t warp = 0; warp < run_warps; warp++)
        for (size_t site = 0; site < sites; site++)
            means[site] += runs[warp * sites + site] / (double)run_warps;
    for (uint32_t warp = 0; warp < warps; warp++) {
        double requests = 0;
        for (size_t site = 0; site < sites; site++) {
            float *factor = &unevenness->factors[warp * sites + site];
            unevenness->is_known[site] = means[site] > 0;
            *factor = means[site] > 0 ? (float)(*factor / means[site]) : 1;
            requests += *factor * (double)trace->sites[site].requests / grid_warps;
        }
        if (requests > unevenness->longest_requests) {
            unevenness->longest_requests = requests;
            unevenness->longest_warp = warp;
        }
    }
}

/* The loop that the longest sampled warp runs most often over the mean is the one that makes warps
 * long. Others, such as the remainder of an unrolled loop, do not grow with it. */
static void find_growths(const struct wg_trace *trace, double grid_warps, double sampled_warps,
                         struct wg_unevenness *unevenness)
{
    const double like_share = 0.8;
    const float *longest = unevenness->factors + unevenness->longest_warp * trace->site_count;
    double *growths = unevenness->growths, most = 0, requests = 0;
    for (size_t site = 0; site < trace->site_count; site++) {
        double factor = unevenness->is_known[site] ? longest[site] : sampled_warps;
        bool loops = factor * (double)trace->sites[site].requests > 2 * grid_warps;
        growths[site] = loops ? factor : 0;
        most = fmax(most, growths[site]);
    }
    for (size_t site = 0; site < trace->site_count; site++) {
        growths[site] *= growths[site] >= like_share * most;
        requests += growths[site] * (double)trace->sites[site].requests / grid_warps;
    }
    for (size_t site = 0; requests > 0 && site < trace->site_count; site++)
        growths[site] /= requests;
}

/* In one wave, an SM is stuck with the blocks that it gets, and the busiest SM counts. Over
 * several, blocks go where there is room, so all SMs get the mean of the work. */
struct wg_unevenness wg_unevenness_create(const struct wg_trace *trace,
                                          const struct wg_sm_share *share, uint32_t blocks)
{
    size_t sites = trace->site_count, row = share->block_warps * sites, sampled;
    struct wg_unevenness unevenness = {
        .factors = wg_allocate(blocks * row, sizeof(float)),
        .is_known = wg_allocate(sites, sizeof(bool)),
        .growths = wg_allocate(sites, sizeof(double)),
        .site_count = sites,
    };
    WG_AUTO_FREE size_t *firsts = find_blocks(trace, share->block_warps, &sampled);
    WG_AUTO_FREE float *runs = sampled_runs(trace, firsts, sampled, share);
    bool is_one_wave = share->blocks <= wg_share_resident(share);
    size_t first = is_one_wave ? busiest_blocks(trace, firsts, sampled, blocks) : 0;
    for (size_t block = 0; block < blocks && sampled > 0; block++) {
        size_t source = is_one_wave || blocks >= sampled ? (first + block) % sampled
                                                         : (2 * block + 1) * sampled / 2 / blocks;
        memcpy(unevenness.factors + block * row, runs + source * row, row * sizeof *runs);
    }
    bool by_all = is_one_wave && sampled > blocks;
    normalise(trace, by_all ? runs : unevenness.factors,
              (by_all ? sampled : blocks) * share->block_warps, blocks * share->block_warps,
              share->grid_warps, &unevenness);
    find_growths(trace, share->grid_warps, (double)trace->warp_count + 1, &unevenness);
    return unevenness;
}

void wg_unevenness_clear(struct wg_unevenness *unevenness)
{
    free(unevenness->factors);
    free(unevenness->is_known);
    free(unevenness->growths);
}
