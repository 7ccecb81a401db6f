#include "analyzer/findings/guess.h"

#include "base/memory.h"

/* A run that is off its boundary takes one sector more; anything worse has gaps. */
static bool has_gaps(const struct wg_site *site)
{
    return wg_excess_sectors(site) > 1.05 * (double)site->requests;
}

const struct wg_pattern *wg_guess_pattern(const struct wg_site *site)
{
    if (site->lanes <= 2 * site->requests)
        return NULL;
    return has_gaps(site) ? &wg_pattern_strided : &wg_pattern_misaligned;
}

static char *advise(const struct wg_site *site)
{
    if (!has_gaps(site))
        return wg_format("Start each warp's run on a 32-byte boundary: pad the rows, or the front "
                         "of the array. %s",
                         site->access == WG_ACCESS_STORE
                             ? "Or shift the loads instead of the stores."
                             : "For loads this seldom gains much.");
    if ((double)site->lines > 0.9 * (double)site->lanes)
        return wg_format(
            "Each lane is in a cache line of its own. Look for a walk down a column, a "
            "run per thread, large records or a gather, and let threadIdx.x step "
            "through neighbouring elements.");
    return wg_format("The lanes have gaps between them. Look for an array of structs, a stride or "
                     "a narrow block, and let threadIdx.x step through neighbouring elements.");
}

void wg_guess_explain(const struct wg_kernel_analysis *analysis,
                      const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    finding->description =
        wg_format("%s take %.3g times the sectors that they need", matched->accesses,
                  finding->sectors / fmax(finding->ideal_sectors, 1));
    finding->advice = advise(&analysis->trace->sites[matched->worst]);
    wg_notes_add(&finding->notes,
                 "The pattern is inferred from sector counts, without addresses.%s",
                 analysis->recorded->class->traced
                     ? ""
                     : " A trace would name the array and the cure, and price it.");
}
