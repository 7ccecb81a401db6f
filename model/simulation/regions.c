#include "model/simulation/regions.h"

#include <math.h>

#include "base/memory.h"

enum { DEEPEST = 12, MOST_INLINED_REGIONS = 1 << 14 };

/* Code that runs more often than this for each run of what surrounds it must be a loop. */
static const double LOOPING_RATIO = 1.5;

struct builder {
    const struct wg_listing *listing;
    const struct wg_operation *operations;
    uint32_t operation_count;
    uint32_t *first_at;   /* By step: the first operation of it or of a later one. */
    uint32_t *callee_end; /* By operation, at the entry of a callee. */
    bool *starts_region;  /* By operation. */
    struct wg_code_tree tree;
};

/* A range of operations, and the share of their counts that is meant. */
struct range {
    uint32_t begin, end;
    double share;
    double runs;
    unsigned depth;
    bool is_loop;
};

static const struct wg_listing_step *step_of(const struct builder *builder, uint32_t operation)
{
    return &builder->listing->steps[builder->operations[operation].step];
}

static uint32_t loop_end_of(const struct builder *builder, uint32_t operation)
{
    return builder->operations[operation].is_copy
               ? 0
               : builder->first_at[step_of(builder, operation)->loop_end];
}

/* The first operation of what it calls, or 0. Callees lie behind their callers. */
static uint32_t callee_of(const struct builder *builder, uint32_t operation)
{
    const struct wg_listing_step *step = step_of(builder, operation);
    uint64_t target = builder->operations[operation].step + 1 + step->instruction.callee;
    bool is_call = step->instruction.callee > 0 && target < builder->listing->decoded &&
                   builder->listing->steps[target].count > 0;
    return is_call ? builder->first_at[target] : 0;
}

static void mark_boundaries(struct builder *builder)
{
    for (uint32_t i = 0; i < builder->operation_count; i++) {
        uint32_t loop_end = loop_end_of(builder, i), callee = callee_of(builder, i);
        builder->starts_region[i] |=
            loop_end || (i > 0 && step_of(builder, i)->count != step_of(builder, i - 1)->count);
        builder->starts_region[loop_end] = builder->starts_region[callee] = true;
        builder->starts_region[i + 1] |= callee > 0;
        builder->callee_end[callee] = callee;
    }
    uint32_t end = builder->first_at[builder->listing->decoded];
    builder->starts_region[end] = true;
    for (uint32_t i = end; i-- > 1;) {
        if (builder->callee_end[i]) {
            builder->callee_end[i] = end;
            end = i;
        }
    }
}

static size_t open_region(struct builder *builder, enum wg_region_kind kind, double runs,
                          double entries)
{
    *WG_APPEND(builder->tree.regions, builder->tree.count) =
        (struct wg_code_region){.kind = kind, .runs = runs, .entries = entries, .site = WG_NO_SITE};
    return builder->tree.count - 1;
}

/* Regions that run equally often run together, so one's site speaks for them all. A loop with no
 * such site goes by its busiest part. */
static void close_region(struct builder *builder, size_t index)
{
    struct wg_code_region *parent = &builder->tree.regions[index];
    parent->descendants = builder->tree.count - index - 1;
    double busiest = 0.5 * parent->runs;
    const struct wg_code_region *previous = NULL;
    WG_EACH_CHILD (child, parent) {
        parent->has_barrier |= child->has_barrier;
        if (child->site != WG_NO_SITE && child->runs > busiest && index > 0 &&
            (child->kind == WG_REGION_STRAIGHT || parent->site == WG_NO_SITE)) {
            parent->site = child->site;
            busiest = child->kind == WG_REGION_STRAIGHT ? child->runs : busiest;
        }
        if (child->site == WG_NO_SITE && previous && previous->runs == child->runs)
            builder->tree.regions[child - builder->tree.regions].site = previous->site;
        previous =
            child->kind == WG_REGION_STRAIGHT && child->site != WG_NO_SITE ? child : previous;
    }
}

/* Returns its end. */
static uint32_t add_straight(struct builder *builder, const struct range *range, uint32_t begin)
{
    double runs = step_of(builder, begin)->count * range->share;
    bool loops = runs > LOOPING_RATIO * range->runs;
    size_t loop = loops ? open_region(builder, WG_REGION_LOOP, runs, range->runs) : 0;
    size_t index = open_region(builder, WG_REGION_STRAIGHT, runs, 0);
    struct wg_code_region *region = &builder->tree.regions[index];
    region->begin = region->end = begin;
    do {
        const struct wg_listing_step *step = step_of(builder, region->end++);
        region->has_barrier |= step->instruction.unit == WG_UNIT_BARRIER;
        if (step->witness != WG_NO_SITE)
            region->site = step->witness;
    } while (region->end < range->end && !builder->starts_region[region->end]);
    uint32_t end = region->end;
    if (loops)
        close_region(builder, loop);
    return end;
}

static void add_range(struct builder *builder, struct range range);

/* A loop is entered no more often than the code before it runs, or the code after it. */
static void add_loop(struct builder *builder, const struct range *outer, uint32_t begin,
                     uint32_t end)
{
    double runs = step_of(builder, begin)->count * outer->share, entries = fmin(runs, outer->runs);
    if (begin > outer->begin)
        entries = fmin(entries, step_of(builder, begin - 1)->count * outer->share);
    if (end < outer->end)
        entries = fmin(entries, fmax(step_of(builder, end)->count * outer->share, entries / 2));
    size_t index = open_region(builder, WG_REGION_LOOP, runs, entries);
    add_range(builder, (struct range){begin, end, outer->share, runs, outer->depth + 1, true});
    close_region(builder, index);
}

static void add_call(struct builder *builder, const struct range *outer, uint32_t call)
{
    uint32_t entry = callee_of(builder, call);
    if (!entry || outer->depth >= DEEPEST || builder->tree.count > MOST_INLINED_REGIONS)
        return;
    double entries = step_of(builder, entry)->count;
    double runs = fmin(step_of(builder, call)->count, entries) * outer->share;
    size_t index = open_region(builder, WG_REGION_CALL, runs, runs);
    add_range(builder, (struct range){entry, builder->callee_end[entry], runs / entries, runs,
                                      outer->depth + 1, false});
    close_region(builder, index);
}

static void add_range(struct builder *builder, struct range range)
{
    for (uint32_t at = range.begin; at < range.end;) {
        uint32_t loop_end = loop_end_of(builder, at);
        bool is_first = at == range.begin;
        if (at > 0 && builder->callee_end[at] && range.depth == 0) {
            at = builder->callee_end[at];
        } else if (loop_end > at && loop_end <= range.end && !(is_first && range.is_loop) &&
                   range.depth < DEEPEST) {
            add_loop(builder, &range, at, loop_end);
            at = loop_end;
        } else {
            at = add_straight(builder, &range, at);
            add_call(builder, &range, at - 1);
        }
    }
}

struct wg_code_tree wg_code_tree_create(const struct wg_listing *listing,
                                        const struct wg_operation *operations,
                                        size_t operation_count, double warps)
{
    WG_AUTO_FREE uint32_t *first_at = wg_allocate(listing->count + 1, sizeof *first_at);
    WG_AUTO_FREE uint32_t *callee_end = wg_allocate(operation_count + 1, sizeof *callee_end);
    WG_AUTO_FREE bool *starts_region = wg_allocate(operation_count + 1, sizeof *starts_region);
    for (size_t step = 0, at = 0; step <= listing->count; step++) {
        while (at < operation_count && operations[at].step < step)
            at++;
        first_at[step] = at;
    }
    struct builder builder = {listing,       operations, operation_count, first_at, callee_end,
                              starts_region, {0}};
    mark_boundaries(&builder);
    open_region(&builder, WG_REGION_CALL, warps, warps);
    add_range(&builder, (struct range){.end = operation_count, .share = 1, .runs = warps});
    close_region(&builder, 0);
    return builder.tree;
}
