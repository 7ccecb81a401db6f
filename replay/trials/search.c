#include "replay/trials/search.h"

#include <math.h>
#include <string.h>

enum { MAX_ROUNDS = 5 };
static const double least_gain = 0.02; /* What one more edit must bring. */

#define BIT(cure) WG_TRIAL_BIT(WG_TRIAL_##cure)

/* Gives `recipe` the settings that `from` has for some cures. */
static void adopt(struct wg_recipe *recipe, const struct wg_recipe *from, uint32_t cures)
{
    recipe->cures = (recipe->cures & ~cures) | (from->cures & cures);
    if (cures & BIT(REGISTERS))
        recipe->register_limit = from->register_limit;
    if (cures & BIT(BLOCK_SHAPE)) {
        memcpy(recipe->block, from->block, sizeof recipe->block);
        recipe->grid_factor = from->grid_factor;
    }
    if (cures & BIT(SWAP_AXES)) {
        recipe->swapped_axis = from->swapped_axis;
        recipe->split_extent = from->split_extent;
    }
    if (cures & WG_TRIAL_LAYOUT_BITS)
        recipe->layouts = from->layouts;
    if (cures & BIT(COARSEN)) {
        recipe->coarsen_factor = from->coarsen_factor;
        recipe->coarsen_axis = from->coarsen_axis;
    }
    if (cures & BIT(LOAD_AHEAD))
        recipe->ahead_steps = from->ahead_steps;
}

static const struct wg_search_entry *find(const struct wg_search *search,
                                          const struct wg_recipe *recipe)
{
    for (size_t i = 0; i < search->count; i++)
        if (!memcmp(&search->entries[i].recipe, recipe, sizeof *recipe))
            return &search->entries[i];
    return NULL;
}

/* False if the recipe cannot be built. The first round keeps those, to report why. */
static bool add(struct wg_search *search, struct wg_recipe recipe)
{
    if (!recipe.cures || find(search, &recipe))
        return true;
    if (search->rounds && !wg_recipe_is_feasible(search->target, &recipe))
        return false;
    *WG_APPEND(search->entries, search->count) = (struct wg_search_entry){recipe, INFINITY, false};
    return true;
}

static double score(const struct wg_search_entry *entry)
{
    return entry->ratio * (1 + least_gain * __builtin_popcount(entry->recipe.cures));
}

/* The best accepted recipe with all of `with`, none of `without`, and these layouts unless -1. */
static struct wg_search_entry best(const struct wg_search *search, uint32_t with, uint32_t without,
                                   int64_t layouts)
{
    struct wg_search_entry found = {.ratio = with || layouts > 0 ? INFINITY : 1};
    for (const struct wg_search_entry *entry = search->entries;
         entry < search->entries + search->count; entry++)
        if ((entry->recipe.cures & with) == with && !(entry->recipe.cures & without) &&
            (layouts < 0 || entry->recipe.layouts == layouts) && score(entry) < score(&found))
            found = *entry;
    return found;
}

/* How a cure's settings in `recipe` did alone; 1 if that is not known. */
static double ratio_alone(const struct wg_search *search, const struct wg_recipe *recipe,
                          uint32_t cures)
{
    struct wg_recipe alone = {0};
    adopt(&alone, recipe, cures);
    const struct wg_search_entry *entry = find(search, &alone);
    return entry && entry->ran ? entry->ratio : 1;
}

/* Adds a cure to `base`, in the `count` ways that did best alone. */
static void extend(struct wg_search *search, const struct wg_recipe *base,
                   const struct wg_rewrite *rewrite, unsigned count)
{
    struct wg_recipes recipes = {0};
    wg_error_destroy(rewrite->propose(search->target, base, &recipes));
    WG_AUTO_FREE double *ratios = wg_allocate(recipes.count + 1, sizeof *ratios);
    for (size_t i = 0; i < recipes.count; i++)
        ratios[i] = ratio_alone(search, &recipes.items[i], WG_TRIAL_BIT(rewrite->cure));
    /* A swap or a layout changes which block suits the kernel, so then their own order counts. */
    bool reordered =
        rewrite == &wg_rewrite_block_shape && base->cures & (BIT(SWAP_AXES) | WG_TRIAL_LAYOUT_BITS);
    for (size_t left = recipes.count; left && count; left--) {
        size_t next = recipes.count;
        for (size_t i = 0; i < recipes.count; i++)
            if (ratios[i] >= 0 &&
                (next == recipes.count || (!(reordered && count % 2) && ratios[i] < ratios[next])))
                next = i;
        if (next < recipes.count && isfinite(ratios[next]))
            count -= add(search, recipes.items[next]);
        ratios[next] = -1;
    }
    free(recipes.items);
}

static void refine(struct wg_search *search, const struct wg_recipe *base, bool thoroughly)
{
    if (!base->cures)
        return;
    extend(search, base, &wg_rewrite_restrict, 1);
    extend(search, base, &wg_rewrite_swap_axes, thoroughly || base->layouts ? 2 : 0);
    extend(search, base, &wg_rewrite_block_shape, thoroughly ? 5 : 2);
    extend(search, base, &wg_rewrite_registers, thoroughly ? 4 : 1);
    extend(search, base, &wg_rewrite_load_ahead, thoroughly ? 3 : 1);
    extend(search, base, &wg_rewrite_coarsen, thoroughly ? 3 : 0);
}

/* The best way of every cure that won alone. */
static struct wg_recipe all_winners(const struct wg_search *search)
{
    struct wg_recipe winners = {0};
    for (enum wg_trial_cure cure = 0; cure < WG_TRIAL_CURES; cure++) {
        uint32_t bit = WG_TRIAL_BIT(cure);
        struct wg_search_entry alone = best(search, 0, ~bit | WG_TRIAL_LAYOUT_BITS, -1);
        if (alone.recipe.cures && !(cure == WG_TRIAL_SWAP_AXES && winners.cures & BIT(BLOCK_SHAPE)))
            adopt(&winners, &alone.recipe, bit);
    }
    return winners;
}

/* A layout is followed up even where it loses: the report weighs it over all the kernels. */
static void refine_layouts(struct wg_search *search, size_t count, struct wg_recipe plain)
{
    for (size_t i = 0; i < count; i++) {
        struct wg_search_entry entry = search->entries[i];
        if (!entry.recipe.layouts || entry.recipe.cures & ~WG_TRIAL_LAYOUT_BITS ||
            !isfinite(entry.ratio))
            continue;
        struct wg_search_entry leader = best(search, 0, 0, entry.recipe.layouts);
        struct wg_recipe with_winners = plain;
        adopt(&with_winners, &entry.recipe, WG_TRIAL_LAYOUT_BITS);
        add(search, with_winners);
        if (search->rounds <= 2)
            refine(search, &leader.recipe, false);
    }
}

/* An edit that the others have made needless should not be advised. */
static void simplify(struct wg_search *search, const struct wg_recipe *recipe)
{
    for (enum wg_trial_cure cure = 0; cure < WG_TRIAL_CURES; cure++) {
        struct wg_recipe simpler = *recipe;
        adopt(&simpler, &(struct wg_recipe){0}, WG_TRIAL_BIT(cure) & ~WG_TRIAL_LAYOUT_BITS);
        add(search, simpler);
    }
}

static void propose_alone(struct wg_search *search)
{
    /* Those that gain most often come first, in case time runs out. */
    static const struct wg_rewrite *const order[WG_TRIAL_CURES] = {
        &wg_rewrite_restrict,  &wg_rewrite_struct_of_arrays, &wg_rewrite_compact,
        &wg_rewrite_pad,       &wg_rewrite_registers,        &wg_rewrite_block_shape,
        &wg_rewrite_swap_axes, &wg_rewrite_load_ahead,       &wg_rewrite_coarsen,
    };
    for (size_t i = 0; i < WG_TRIAL_CURES; i++) {
        struct wg_recipes recipes = {0};
        search->refusals[order[i]->cure] =
            order[i]->propose(search->target, &(struct wg_recipe){0}, &recipes);
        for (size_t j = 0; j < recipes.count; j++)
            add(search, recipes.items[j]);
        free(recipes.items);
    }
}

static void propose_together(struct wg_search *search)
{
    size_t count = search->count;
    struct wg_search_entry leader = best(search, 0, 0, -1), plain = best(search, 0, 0, 0);
    struct wg_search_entry swapped = best(search, BIT(SWAP_AXES), 0, 0);
    if (search->rounds == 1)
        add(search, all_winners(search));
    simplify(search, &leader.recipe);
    if (search->rounds + 1 == MAX_ROUNDS)
        return;
    refine(search, &leader.recipe, true);
    refine_layouts(search, count, plain.recipe);
    refine(search, &plain.recipe, false);
    if (search->rounds > 1)
        return;
    /* These two often pay only once another cure joins them. */
    if (swapped.ratio < 1.3)
        refine(search, &swapped.recipe, false);
    struct wg_search_entry restricted = best(search, BIT(RESTRICT), ~BIT(RESTRICT), 0);
    refine(search, &restricted.recipe, false);
}

size_t wg_search_next(struct wg_search *search)
{
    size_t first = search->count;
    if (search->rounds == 0)
        propose_alone(search);
    else if (search->rounds < MAX_ROUNDS)
        propose_together(search);
    search->rounds++;
    return first;
}

void wg_search_clear(struct wg_search *search)
{
    for (size_t i = 0; i < WG_TRIAL_CURES; i++)
        wg_error_destroy(search->refusals[i]);
    free(search->entries);
    *search = (struct wg_search){0};
}
