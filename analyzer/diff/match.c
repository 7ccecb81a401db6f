#include "analyzer/diff/match.h"

#include <string.h>

#include "analyzer/diff/candidate.h"
#include "base/compare.h"
#include "base/memory.h"

/* With more candidates than this on both sides, not every two are compared. */
enum { FEW = 64 };

struct side {
    struct wg_diff_candidate *items;
    size_t count;
};

static struct side side_make(const struct wg_report *report)
{
    struct side side = {wg_allocate(report->kernel_count, sizeof *side.items),
                        report->kernel_count};
    for (size_t i = 0; i < side.count; i++)
        side.items[i] = wg_candidate_of(&report->kernels[i]);
    return side;
}

static void side_clear(struct side *side)
{
    for (size_t i = 0; i < side->count; i++)
        free(side->items[i].stem);
    free(side->items);
}

static struct wg_error *mark_renamed(struct side *side, const struct wg_rename *rename,
                                     const char *name, const char *which)
{
    bool found = false;
    for (struct wg_diff_candidate *item = side->items; item < side->items + side->count; item++) {
        if (!strcmp(item->kernel->name, name) || !strcmp(item->stem, name)) {
            item->rename = rename;
            found = true;
        }
    }
    return found ? NULL : wg_error_create("the %s profile has no kernel '%s'", which, name);
}

static void add_pair(struct wg_diff *diff, struct wg_diff_candidate *before,
                     struct wg_diff_candidate *after, enum wg_match match)
{
    *WG_APPEND(diff->pairs, diff->pair_count) = (struct wg_pair){
        .before = before ? before->kernel : NULL,
        .after = after ? after->kernel : NULL,
        .match = match,
    };
    if (before && after)
        before->is_taken = after->is_taken = true;
}

struct edge {
    double distance;
    struct wg_diff_candidate *before, *after;
};

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    if (a->distance != b->distance)
        return WG_COMPARE(a->distance, b->distance);
    return a->before != b->before ? WG_COMPARE(a->before->kernel, b->before->kernel)
                                  : WG_COMPARE(a->after->kernel, b->after->kernel);
}

/* Takes the nearest two first, so that when one level of a multigrid goes, the others do not all
 * slip by one. */
static void pair_nearest(struct wg_diff *diff, struct side before, struct side after,
                         enum wg_match match)
{
    WG_AUTO_FREE struct edge *edges = wg_allocate(before.count * after.count, sizeof *edges);
    size_t count = 0;
    for (struct wg_diff_candidate *a = before.items; a < before.items + before.count; a++)
        for (struct wg_diff_candidate *b = after.items; b < after.items + after.count; b++)
            if (wg_candidates_match(a, b, match))
                edges[count++] = (struct edge){wg_candidates_distance(a, b), a, b};
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t i = 0; i < count; i++)
        if (!edges[i].before->is_taken && !edges[i].after->is_taken)
            add_pair(diff, edges[i].before, edges[i].after, match);
}

/* For a kernel that is launched in many sizes. Both sides are in order of size, and pairs keep that
 * order. The longer side leaves out those that the next one would stand in for better. */
static void pair_in_order(struct wg_diff *diff, struct side before, struct side after,
                          enum wg_match match)
{
    bool grew = after.count > before.count;
    struct side few = grew ? before : after, many = grew ? after : before;
    size_t spare = many.count - few.count;
    struct wg_diff_candidate *other = many.items;
    for (struct wg_diff_candidate *one = few.items; one < few.items + few.count; one++, other++) {
        for (; spare > 0 && other->log_threads + other[1].log_threads < 2 * one->log_threads;
             spare--)
            other++;
        if (wg_candidates_match(one, other, match))
            add_pair(diff, grew ? one : other, grew ? other : one, match);
    }
}

/* Those that are taken come last. */
static int compare_candidates(const void *left, const void *right, void *match)
{
    const struct wg_diff_candidate *a = left, *b = right;
    int order = a->is_taken - b->is_taken;
    order = order ? order : wg_candidates_compare(a, b, *(const enum wg_match *)match);
    order = order ? order : WG_COMPARE(a->log_threads, b->log_threads);
    order = order ? order : strcmp(a->kernel->name, b->kernel->name);
    return order ? order : WG_COMPARE(a->kernel, b->kernel);
}

static struct side sort_untaken(struct side side, enum wg_match match)
{
    qsort_r(side.items, side.count, sizeof *side.items, compare_candidates, &match);
    while (side.count > 0 && side.items[side.count - 1].is_taken)
        side.count--;
    return side;
}

/* Splits off the first candidates, as far as the rule sees no difference between them. */
static struct side take_alike(struct side *side, enum wg_match match)
{
    struct side alike = {side->items, 1};
    while (alike.count < side->count &&
           wg_candidates_compare(alike.items, &alike.items[alike.count], match) == 0)
        alike.count++;
    side->items += alike.count;
    side->count -= alike.count;
    return alike;
}

static void pair_by(struct wg_diff *diff, struct side before, struct side after,
                    enum wg_match match)
{
    before = sort_untaken(before, match);
    after = sort_untaken(after, match);
    while (before.count > 0 && after.count > 0) {
        int order = wg_candidates_compare(before.items, after.items, match);
        if (order != 0) {
            take_alike(order < 0 ? &before : &after, match);
            continue;
        }
        struct side old = take_alike(&before, match), new = take_alike(&after, match);
        if (old.count > FEW && new.count > FEW)
            pair_in_order(diff, old, new, match);
        else
            pair_nearest(diff, old, new, match);
    }
}

struct wg_error *wg_diff_match(struct wg_diff *diff, const struct wg_diff_options *options)
{
    WG_CLEANUP(side_clear) struct side before = side_make(diff->before);
    WG_CLEANUP(side_clear) struct side after = side_make(diff->after);
    for (size_t i = 0; i < options->rename_count; i++) {
        const struct wg_rename *rename = &options->renames[i];
        WG_TRY(mark_renamed(&before, rename, rename->before, "first"));
        WG_TRY(mark_renamed(&after, rename, rename->after, "second"));
    }
    for (enum wg_match match = WG_MATCH_REQUEST; match < WG_MATCH_NONE; match++)
        pair_by(diff, before, after, match);
    for (size_t i = 0; i < before.count; i++)
        if (!before.items[i].is_taken)
            add_pair(diff, &before.items[i], NULL, WG_MATCH_NONE);
    for (size_t i = 0; i < after.count; i++)
        if (!after.items[i].is_taken)
            add_pair(diff, NULL, &after.items[i], WG_MATCH_NONE);
    return NULL;
}

const char *wg_match_name(enum wg_match match)
{
    static const char *const names[WG_MATCH_NONE + 1] = {"request",  "launch",  "name",
                                                         "template", "variant", "work"};
    return names[match];
}
