/* Atomics of one warp or block that go to the same addresses, and could be combined first. */
#include <sys/param.h>

#include "analyzer/cures/variant.h"
#include "analyzer/limits/limit.h"
#include "base/compare.h"
#include "base/memory.h"
#include "isa/sass.h"

/* Combining pays only where it leaves at most one atomic in so many. */
static const double LEAST_FACTOR = 2;

enum { MOST_ADDRESSES = 1 << 14, SHARED_TABLE_BYTES = 32 << 10 };

/* How many of a site's lanes there are for each distinct address: of a request, and of a block. */
struct contention {
    double in_warp, in_block;
};

static int compare_addresses(const void *left, const void *right)
{
    return WG_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static struct contention measure(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_sampled_request *first =
        &analysis->by_site.items[analysis->by_site.starts[site]];
    const struct wg_sampled_request *end =
        &analysis->by_site.items[analysis->by_site.starts[site + 1]];
    WG_AUTO_FREE uint64_t *addresses = wg_allocate(MOST_ADDRESSES, sizeof *addresses);
    double lanes = 0, in_warps = 0, in_blocks = 0;
    for (size_t count = 0; first < end && lanes < 4 * MOST_ADDRESSES; first++) {
        struct wg_lane_addresses request = wg_lanes_of(analysis->trace, first->request);
        uint32_t distinct = wg_lanes_sort(&request, &addresses[count]);
        count += distinct;
        in_warps += distinct;
        lanes += __builtin_popcount(request.mask);
        if (first + 1 < end && first[1].warp->block == first->warp->block &&
            count + WG_LANES <= MOST_ADDRESSES && lanes < 4 * MOST_ADDRESSES)
            continue;
        qsort(addresses, count, sizeof *addresses, compare_addresses);
        for (size_t i = 0; i < count; i++)
            in_blocks += i == 0 || addresses[i] != addresses[i - 1];
        count = 0;
    }
    return lanes > 0 ? (struct contention){lanes / in_warps, lanes / in_blocks}
                     : (struct contention){1, 1};
}

static void keep_distinct_lanes(const void *context, size_t site, uint32_t warp,
                                struct wg_lane_addresses *lanes)
{
    (void)context, (void)site, (void)warp;
    WG_EACH_LANE (lane, lanes->mask)
        WG_EACH_LANE (earlier, lanes->mask & ((1U << lane) - 1))
            if (lanes->lane[earlier] == lanes->lane[lane])
                lanes->mask &= ~(1U << lane);
}

/* Leaves each request its distinct lanes, and the site one request in `factor`. */
static void combine(size_t index, struct contention contention, double factor,
                    struct wg_variant *variant)
{
    struct wg_site *site = &variant->trace.sites[index];
    wg_variant_move(variant, &index, 1, keep_distinct_lanes, NULL);
    site->lanes = wg_scale(site->lanes, 1 / contention.in_warp);
    wg_variant_thin_site(variant, index, factor);
    if (factor >= LEAST_FACTOR)
        wg_variant_stage(variant, &index, 1, WG_LANES * site->width_bytes);
}

/* How many fewer requests there would be if a grid that just fills the GPU kept the whole array in
 * shared memory; 0 if it does not fit there. */
static double privatised_factor(const struct wg_kernel_analysis *analysis,
                                const struct wg_site *site)
{
    double bytes = (double)(site->highest_address - site->lowest_address) + site->width_bytes;
    double blocks =
        (double)wg_geometry_blocks(analysis->geometry) / fmax(analysis->prediction.waves, 1);
    return bytes <= SHARED_TABLE_BYTES
               ? (double)site->sectors / (blocks * ceil(bytes / WG_SECTOR_BYTES))
               : 0;
}

enum level { BY_WARP, BY_BLOCK, BY_TABLE };

static const char *const advice[] = {
    [BY_WARP] =
        "Combine the lanes' values first, with __shfl_down_sync or __reduce_add_sync, and let one "
        "lane make the atomic. Where only some lanes share an address, __match_any_sync finds "
        "them.",
    [BY_BLOCK] =
        "Combine each block's values first: within warps by shuffles, and then through shared "
        "memory. Let one thread make the atomic for each address.",
    [BY_TABLE] =
        "Give each block its own copy of the array in shared memory, loop over the data in a grid "
        "of a few blocks for each SM, and add the copy to the array once at the end.",
};

/* Where the code uses what an atomic returns, as a queue does for its places. */
static const char *const advice_with_results[] = {
    [BY_WARP] = "Let one lane make the atomic for the warp's total, and pass its result on with "
                "__shfl_sync. Each lane adds to it the values of the lanes before it.",
    [BY_BLOCK] = "Make the atomics on a counter in shared memory first. After a barrier, let one "
                 "thread add that to the global one and share the result. After another, each "
                 "thread adds that result to its own.",
    [BY_TABLE] = "Give each block its own copy of the array in shared memory, in a grid of a few "
                 "blocks for each SM, and make the atomics there. Then add the copy to the array "
                 "once, and let each thread add what that returns to its own result.",
};

static struct wg_instruction instruction_of(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_kernel *kernel = analysis->kernel;
    return wg_instruction_at(kernel->code, kernel->code_bytes, analysis->trace->sites[site].offset,
                             kernel->architecture);
}

/* Combines a site's atomics if that pays, and raises *level to what it takes. */
static bool try_site(const struct wg_kernel_analysis *analysis, size_t index,
                     struct wg_variant *variant, enum level *level, double *most_lanes)
{
    const struct wg_site *site = &analysis->trace->sites[index];
    if (site->space != WG_SPACE_GLOBAL || site->access != WG_ACCESS_ATOMIC || site->requests == 0 ||
        instruction_of(analysis, index).is_polling_atomic)
        return false;
    struct contention contention = measure(analysis, index);
    double by_block = contention.in_block / contention.in_warp,
           by_table = privatised_factor(analysis, site);
    enum level needed = by_block >= LEAST_FACTOR ? BY_BLOCK : BY_WARP;
    if (contention.in_block < 2 * LEAST_FACTOR && by_table >= 2 * LEAST_FACTOR)
        needed = BY_TABLE;
    else if (contention.in_block < LEAST_FACTOR)
        return false;
    combine(index, contention,
            needed == BY_TABLE   ? by_table
            : needed == BY_BLOCK ? by_block
                                 : 1,
            variant);
    *level = MAX(*level, needed);
    *most_lanes = fmax(*most_lanes, contention.in_block);
    return true;
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    if (analysis->unpriced || analysis->prediction.resource_us[WG_RESOURCE_ATOMIC] <
                                  WG_WORTHWHILE_SHARE * analysis->prediction.time_us)
        return;
    WG_CLEANUP(wg_sites_clear) struct wg_sites sites = {0};
    WG_CLEANUP(wg_variant_clear) struct wg_variant variant;
    wg_variant_init(analysis->kernel, &variant);
    enum level level = BY_WARP;
    double most_lanes = 1;
    for (size_t site = 0; site < analysis->trace->site_count; site++)
        if (try_site(analysis, site, &variant, &level, &most_lanes))
            *WG_APPEND(sites.items, sites.count) = site;
    if (!sites.items)
        return;
    double cured_us = wg_predict_variant(analysis, &variant.kernel);
    if (!(wg_saved_share(analysis, cured_us) >= wg_least_share(analysis, WG_WORTHWHILE_SHARE)))
        return;
    struct wg_finding *finding = wg_finding_add(
        analysis, "contended-atomic", "Atomics on one address wait for each other.", sites, kernel);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(analysis, sites);
    wg_finding_set_array(analysis, analysis->arrays.of_site[sites.items[0]], finding);
    finding->description = level == BY_TABLE
                               ? wg_format("%s crowd into a small array from all blocks", accesses)
                               : wg_format("%s go to each address %.0f times from one %s", accesses,
                                           most_lanes, level == BY_WARP ? "warp" : "block");
    bool uses_results = false;
    for (size_t i = 0; i < sites.count; i++)
        uses_results |= instruction_of(analysis, sites.items[i]).returns_old_value;
    finding->advice = wg_format("%s", (uses_results ? advice_with_results : advice)[level]);
    finding->cures = WG_CURE(REDUCE_ATOMICS);
    /* Shared memory adds integers about as fast as it stores them, but floats in a loop. */
    finding->saving_is_bound =
        level == BY_TABLE && instruction_of(analysis, sites.items[0]).is_float_atomic;
    wg_finding_price(analysis, cured_us, finding);
}

const struct wg_limit wg_limit_contended_atomic = {find};
