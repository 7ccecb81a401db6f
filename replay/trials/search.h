/* Chooses the recipes to try, round by round: each cure alone, then the winners together. It draws
 * on nothing but the outcomes, so a process that takes over from another makes the same choices. */
#pragma once

#include "replay/cures/cure.h"

struct wg_search_entry {
    struct wg_recipe recipe;
    double ratio; /* Its time over the baseline's. Infinite unless it was accepted. */
    bool ran;     /* It had a trial, accepted or not. */
};

struct wg_search {
    const struct wg_target *target;
    struct wg_search_entry *entries; /* All that have been proposed, by round. */
    size_t count;
    unsigned rounds;
    struct wg_error *refusals[WG_TRIAL_CURES]; /* Why a cure proposed nothing, or NULL. */
};

/* Appends the next round's entries, and gives the index of the first. With none, the search is
 * over. The caller fills in their outcomes before it asks again. */
size_t wg_search_next(struct wg_search *search);
void wg_search_clear(struct wg_search *search);
