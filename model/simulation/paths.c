/* Code that runs a fraction of the time gets its turns by error diffusion, which keeps every count
 * right even in a short simulation. */
#include "model/simulation/paths.h"

#include <math.h>

#include "base/memory.h"

/* The first and last trips of a loop fill and drain the SM, so they stand only for themselves. */
enum { EDGE_TRIPS = 2 };

enum { MOST_KEPT_TRIPS = 1 << 12, MOST_OPERATIONS = 1 << 20 };

static const double GOLDEN_RATIO = 0.6180339887498949; /* Its multiples spread evenly. */
static const double ROUNDING = 1e-6;

struct walk {
    const struct wg_code_tree *tree;
    const struct wg_unevenness *unevenness;
    const bool *is_entered;
    double most_trips, operations_left;
    struct wg_paths paths;
    uint32_t warp;
    struct remainders {
        double runs, trips, chance;
        uint32_t trips_made;
    } * remainders; /* By region. */
};

/* One run of a region. */
struct visit {
    double factor; /* How often this warp runs the region, over the mean. */
    double weight, chance;
    uint32_t trip;
};

static double kept_share(const struct wg_code_region *loop, double most_trips)
{
    double trips = loop->runs / loop->entries;
    return trips > most_trips ? (most_trips - EDGE_TRIPS) / (trips - EDGE_TRIPS) : 1;
}

double wg_path_length(const struct wg_code_region *region, double most_trips)
{
    double length = region->end - region->begin;
    WG_EACH_CHILD (child, region) {
        double runs = child->kind == WG_REGION_LOOP ? fmin(child->runs, child->entries * most_trips)
                                                    : child->runs;
        length += runs / region->runs * wg_path_length(child, most_trips);
    }
    return length;
}

static uint32_t take_whole(double *remainder, double amount)
{
    double whole = floor(*remainder + amount + ROUNDING);
    *remainder += amount - whole;
    return (uint32_t)fmax(0, fmin(whole, MOST_KEPT_TRIPS));
}

static bool is_sampled(const struct walk *walk, const struct wg_code_region *region)
{
    return region->site != WG_NO_SITE && walk->unevenness->is_known[region->site];
}

/* The warps of a block pass a barrier equally often. */
static double factor_of(const struct walk *walk, const struct wg_code_region *region, double outer)
{
    if (!is_sampled(walk, region))
        return outer;
    uint32_t count = region->has_barrier ? walk->paths.block_warps : 1;
    const struct wg_unevenness *unevenness = walk->unevenness;
    double sum = 0;
    for (size_t warp = walk->warp - walk->warp % count, i = 0; i < count; i++)
        sum += unevenness->factors[(warp + i) * unevenness->site_count + region->site];
    return sum / count;
}

static void run_region(struct walk *walk, const struct wg_code_region *region, struct visit visit);

static void run_loop(struct walk *walk, const struct wg_code_region *loop, double trips,
                     struct visit visit)
{
    struct remainders *remainders = &walk->remainders[loop - walk->tree->regions];
    double share = trips > EDGE_TRIPS ? kept_share(loop, walk->most_trips) : 1;
    double kept = EDGE_TRIPS + (trips - EDGE_TRIPS) * share;
    uint32_t count = take_whole(&remainders->trips, kept);
    share *= fmin(1, MOST_KEPT_TRIPS / kept);
    for (uint32_t trip = 0; trip < count && walk->operations_left > 0; trip++) {
        remainders->chance = fmod(remainders->chance + GOLDEN_RATIO, 1);
        bool is_edge = trip == 0 || trip + 1 == count;
        run_region(walk, loop,
                   (struct visit){visit.factor, is_edge ? visit.weight : visit.weight / share,
                                  trips > EDGE_TRIPS ? remainders->chance : visit.chance,
                                  trips > EDGE_TRIPS ? ++remainders->trips_made : visit.trip});
    }
}

static void run_region(struct walk *walk, const struct wg_code_region *region, struct visit visit)
{
    if (region->kind == WG_REGION_STRAIGHT && walk->operations_left > 0)
        *WG_APPEND(walk->paths.stretches, walk->paths.stretch_count) = (struct wg_stretch){
            region->begin, fmin(region->end, ceil(region->begin + walk->operations_left)),
            visit.trip, visit.weight, visit.chance};
    walk->operations_left -=
        region->kind == WG_REGION_STRAIGHT ? region->end - region->begin : 0.25;
    WG_EACH_CHILD (child, region) {
        struct visit own = {factor_of(walk, child, visit.factor), visit.weight, visit.chance,
                            visit.trip};
        double ratio = child->runs * own.factor / (region->runs * visit.factor);
        double trips = child->kind != WG_REGION_LOOP ? 1
                       : is_sampled(walk, child)     ? ratio
                                                     : child->runs / child->entries;
        double *remainder = &walk->remainders[child - walk->tree->regions].runs;
        for (uint32_t runs = ratio > 0 ? take_whole(remainder, ratio / trips) : 0;
             runs > 0 && walk->operations_left > 0; runs--) {
            if (child->kind == WG_REGION_LOOP)
                run_loop(walk, child, trips, own);
            else
                run_region(walk, child, own);
        }
    }
}

/* Where the sample tells the warps of a block apart already, whole blocks take turns at rare code.
 * Elsewhere the first warps of each block run it, as in a reduction. */
static void add_warp(struct walk *walk, double most_operations)
{
    uint32_t block = walk->warp / walk->paths.block_warps;
    double block_rank = fmod(0.5 + block * GOLDEN_RATIO, 1);
    double warp_rank =
        (walk->warp % walk->paths.block_warps + block_rank) / walk->paths.block_warps;
    for (size_t i = 0; i < walk->tree->count; i++) {
        const struct wg_code_region *region = &walk->tree->regions[i];
        double remainder =
            1 - (region->has_barrier || is_sampled(walk, region) ? block_rank : warp_rank);
        walk->remainders[i] = (struct remainders){remainder, remainder, block_rank, 0};
        if (walk->is_entered && walk->is_entered[i] && (walk->warp == 0 || region->has_barrier))
            walk->remainders[i].runs = 1 - ROUNDING;
    }
    walk->operations_left = most_operations;
    run_region(walk, walk->tree->regions, (struct visit){1, 1, warp_rank, 0});
}

struct wg_paths wg_paths_create(const struct wg_code_tree *tree,
                                const struct wg_unevenness *unevenness, const bool *is_entered,
                                uint32_t blocks, uint32_t block_warps, double most_trips)
{
    uint32_t warps = blocks * block_warps;
    WG_AUTO_FREE struct remainders *remainders = wg_allocate(tree->count, sizeof *remainders);
    struct walk walk = {
        .tree = tree,
        .unevenness = unevenness,
        .is_entered = is_entered,
        .most_trips = most_trips,
        .paths = {NULL, 0, wg_allocate(warps + 1, sizeof(uint32_t)), blocks, block_warps},
        .remainders = remainders,
    };
    /* Of code that is too long even so, each warp runs the start, which stands for the rest. */
    double cut = fmax(1, wg_path_length(tree->regions, most_trips) * warps / MOST_OPERATIONS);
    for (double left = 2 * MOST_OPERATIONS; walk.warp < warps; walk.warp++) {
        double most = cut > 1 ? (double)MOST_OPERATIONS / warps : left / 2;
        add_warp(&walk, most);
        left -= most - fmax(0, walk.operations_left);
        walk.paths.firsts[walk.warp + 1] = walk.paths.stretch_count;
    }
    for (size_t i = 0; i < walk.paths.stretch_count; i++)
        walk.paths.stretches[i].weight *= (float)cut;
    return walk.paths;
}

void wg_paths_clear(struct wg_paths *paths)
{
    free(paths->stretches);
    free(paths->firsts);
    *paths = (struct wg_paths){0};
}
