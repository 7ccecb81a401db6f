#include "analyzer/findings/causes.h"

#include "analyzer/dataflow/loops.h"
#include "analyzer/findings/guess.h"
#include "analyzer/findings/locations.h"
#include "base/compare.h"
#include "base/memory.h"

/* Less excess than this comes from tail warps and edges: of the site, and of the whole kernel. */
static const double SITE_NOISE = 0.02, KERNEL_NOISE = 0.002;

static const struct wg_pattern *match_pattern(const struct wg_kernel_analysis *analysis,
                                              size_t site)
{
    const struct wg_site *at = &analysis->trace->sites[site];
    if (at->space != WG_SPACE_GLOBAL || at->requests == 0 ||
        wg_excess_sectors(at) <= SITE_NOISE * (double)at->ideal_sectors)
        return NULL;
    if (analysis->walks[site].form == WG_FORM_UNSAMPLED)
        return wg_guess_pattern(at);
    for (const struct wg_pattern *const *row = wg_patterns; *row; row++)
        if ((*row)->matches(analysis, site))
            return *row;
    return NULL;
}

/* Without addresses, a source line stands in for the array. */
static bool belongs(const struct wg_kernel_analysis *analysis, const struct wg_cause *cause,
                    size_t site)
{
    size_t first = cause->sites.items[0];
    if (cause->is_guess != (analysis->walks[site].form == WG_FORM_UNSAMPLED) ||
        analysis->arrays.of_site[first] != analysis->arrays.of_site[site])
        return false;
    if (analysis->arrays.of_site[site] != WG_NO_ARRAY)
        return true;
    return wg_sites_share_line(analysis, first, site) &&
           analysis->trace->sites[first].access == analysis->trace->sites[site].access;
}

static void add_site(const struct wg_kernel_analysis *analysis, const struct wg_pattern *pattern,
                     size_t site, struct wg_causes *causes)
{
    struct wg_cause *cause = NULL;
    for (size_t i = causes->count; !cause && i > 0 && causes->items[i - 1].pattern == pattern; i--)
        cause = belongs(analysis, &causes->items[i - 1], site) ? &causes->items[i - 1] : NULL;
    if (!cause) {
        cause = WG_APPEND(causes->items, causes->count);
        cause->pattern = pattern;
        cause->is_guess = analysis->walks[site].form == WG_FORM_UNSAMPLED;
    }
    *WG_APPEND(cause->sites.items, cause->sites.count) = site;
}

static double excess_of(const struct wg_kernel_analysis *analysis, const struct wg_cause *cause)
{
    double excess = 0;
    for (size_t i = 0; i < cause->sites.count; i++)
        excess += wg_excess_sectors(&analysis->trace->sites[cause->sites.items[i]]);
    return excess;
}

static int compare_falling(const void *left, const void *right)
{
    return WG_COMPARE(*(const double *)right, *(const double *)left);
}

static void drop_slight_causes(const struct wg_kernel_analysis *analysis, struct wg_causes *causes,
                               struct wg_kernel_report *kernel)
{
    WG_AUTO_FREE double *excess = wg_allocate(causes->count, sizeof *excess);
    for (size_t i = 0; i < causes->count; i++)
        excess[i] = excess_of(analysis, &causes->items[i]);
    WG_AUTO_FREE double *ranked = wg_duplicate(excess, causes->count, sizeof *excess);
    qsort(ranked, causes->count, sizeof *ranked, compare_falling);
    double least = KERNEL_NOISE * kernel->ideal_sectors;
    size_t ties = 0; /* How many that have just the least excess there is room for. */
    if (causes->count > WG_MAX_CAUSES && ranked[WG_MAX_CAUSES] > least) {
        wg_notes_add(&kernel->notes,
                     "The kernel has more than %d coalescing findings; those with the fewest "
                     "excess sectors are left out.",
                     WG_MAX_CAUSES);
        least = ranked[WG_MAX_CAUSES];
        for (size_t i = 0; i < WG_MAX_CAUSES; i++)
            ties += ranked[i] == least;
    }
    size_t kept = 0;
    for (size_t i = 0; i < causes->count; i++) {
        bool wins_tie = excess[i] == least && ties > 0;
        ties -= wins_tie;
        if (excess[i] > least || wins_tie)
            causes->items[kept++] = causes->items[i];
        else
            free(causes->items[i].sites.items);
    }
    causes->count = kept;
}

/* The finding keeps what is at stake, but the code is not the user's to change. */
static void leave_to_library(struct wg_cause *cause, struct wg_finding *finding)
{
    free(finding->advice);
    finding->advice =
        wg_format("The loop is in a library's function that this line calls, so leave "
                  "its code. Call it less often, or use a cheaper one.");
    finding->cures = 0;
    finding->wants_layout = false;
    cause->remedy = WG_REMEDY_BOUND;
}

static void add_finding(const struct wg_kernel_analysis *analysis, struct wg_cause *cause,
                        struct wg_kernel_report *kernel)
{
    cause->finding = kernel->finding_count;
    struct wg_finding *finding = wg_finding_add(analysis, cause->pattern->key,
                                                cause->pattern->summary, cause->sites, kernel);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(analysis, cause->sites);
    size_t worst = wg_worst_site(analysis, cause->sites), array = analysis->arrays.of_site[worst];
    struct wg_matched_sites matched = {cause->sites, worst, analysis->groups.of_site[worst],
                                       accesses};
    finding->is_coalescing = true;
    if (array != WG_NO_ARRAY)
        wg_finding_set_array(analysis, array, finding);
    if (analysis->walks[worst].stride_bytes != 0)
        finding->stride_bytes = (double)analysis->walks[worst].stride_bytes;
    if (cause->is_guess)
        wg_guess_explain(analysis, &matched, finding);
    else
        cause->remedy = cause->pattern->explain(analysis, &matched, finding);
    if (cause->remedy != WG_REMEDY_NEEDLESS &&
        wg_loop_is_toolkits(analysis->recorded,
                            wg_loop_around(analysis->kernel, analysis->trace->sites[worst].offset)))
        leave_to_library(cause, finding);
}

static void note_idle_lanes(const struct wg_kernel_analysis *analysis,
                            const struct wg_pattern *const *matched,
                            struct wg_kernel_report *kernel)
{
    double excess = 0;
    for (size_t site = 0; site < analysis->trace->site_count; site++)
        if (!matched[site] && analysis->trace->sites[site].space == WG_SPACE_GLOBAL)
            excess += wg_excess_sectors(&analysis->trace->sites[site]);
    if (excess > WG_WORTHWHILE_SHARE * kernel->sectors)
        wg_notes_add(&kernel->notes,
                     "%.0f%% of the sectors are excess because runs are short, or lanes are "
                     "idle or share an address, which no layout changes.",
                     100 * excess / kernel->sectors);
}

struct wg_causes wg_causes_find(const struct wg_kernel_analysis *analysis,
                                struct wg_kernel_report *kernel)
{
    size_t site_count = analysis->trace->site_count;
    WG_AUTO_FREE const struct wg_pattern **matched =
        wg_allocate(site_count, sizeof(const struct wg_pattern *));
    for (size_t site = 0; site < site_count; site++)
        matched[site] = match_pattern(analysis, site);
    note_idle_lanes(analysis, matched, kernel);
    struct wg_causes causes = {0};
    for (const struct wg_pattern *const *row = wg_patterns; *row; row++)
        for (size_t site = 0; site < site_count; site++)
            if (matched[site] == *row)
                add_site(analysis, *row, site, &causes);
    drop_slight_causes(analysis, &causes, kernel);
    for (size_t i = 0; i < causes.count; i++)
        add_finding(analysis, &causes.items[i], kernel);
    return causes;
}

void wg_causes_clear(struct wg_causes *causes)
{
    for (size_t i = 0; i < causes->count; i++)
        free(causes->items[i].sites.items);
    free(causes->items);
    *causes = (struct wg_causes){0};
}
