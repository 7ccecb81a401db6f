#include "model/simulation/rare_code.h"

#include <math.h>

#include "base/memory.h"
#include "model/simulation/paths.h"

static double entries_of(const struct wg_code_region *region)
{
    return region->kind == WG_REGION_LOOP ? region->entries : region->runs;
}

/* Neighbours that are entered about equally often are taken to be the work of the same warps. */
static bool goes_with(const struct wg_code_region *region, const struct wg_code_region *other)
{
    return entries_of(other) >= entries_of(region) / 2 &&
           entries_of(other) <= entries_of(region) * 2;
}

struct find {
    const struct wg_code_region *parent, *region;
    double length; /* In operations, with what goes with it. */
};

static struct find longest_rare(const struct wg_code_tree *tree, double most_entries)
{
    enum { MOST_CANDIDATES = 64 };
    WG_AUTO_FREE double *lengths = wg_allocate(tree->count, sizeof *lengths);
    struct find best = {0};
    for (const struct wg_code_region *parent = tree->regions; parent < tree->regions + tree->count;
         parent++) {
        if (entries_of(parent) < most_entries)
            continue;
        WG_EACH_CHILD (child, parent)
            if (entries_of(child) < 2 * most_entries)
                lengths[child - tree->regions] =
                    child->runs / entries_of(child) * wg_path_length(child, INFINITY);
        unsigned candidates = 0;
        double latest = 0;
        WG_EACH_CHILD (child, parent) {
            if (entries_of(child) >= most_entries || entries_of(child) == latest ||
                ++candidates > MOST_CANDIDATES)
                continue;
            latest = entries_of(child);
            struct find own = {parent, child, 0};
            WG_EACH_CHILD (other, parent)
                own.length += goes_with(child, other) ? lengths[other - tree->regions] : 0;
            best = own.length > best.length ? own : best;
        }
    }
    return best;
}

bool *wg_rare_regions_find(const struct wg_code_tree *tree, double simulated_warps)
{
    const double telling_share = 0.3;
    const struct wg_code_region *kernel = tree->regions;
    struct find found = longest_rare(tree, fmin(kernel->runs, 2 * kernel->runs / simulated_warps));
    if (!found.region || found.length < telling_share * wg_path_length(kernel, INFINITY))
        return NULL;
    bool *is_entered = wg_allocate(tree->count, sizeof *is_entered);
    for (const struct wg_code_region *outer = kernel; outer < found.region; outer++)
        is_entered[outer - kernel] = outer + outer->descendants >= found.region;
    WG_EACH_CHILD (other, found.parent)
        is_entered[other - kernel] = goes_with(found.region, other);
    return is_entered;
}
