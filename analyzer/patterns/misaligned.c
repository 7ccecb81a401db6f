#include <inttypes.h>

#include "analyzer/cures/alignment.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    return wg_is_misaligned(&analysis->walks[site]);
}

static bool loads_runs(const struct wg_kernel_analysis *analysis)
{
    for (size_t site = 0; site < analysis->trace->site_count; site++)
        if (analysis->walks[site].form == WG_FORM_RUN &&
            !wg_site_writes(&analysis->trace->sites[site]))
            return true;
    return false;
}

static void explain_offset(const struct wg_kernel_analysis *analysis,
                           const struct wg_matched_sites *matched, struct wg_misalignment found,
                           struct wg_finding *finding)
{
    const struct wg_array *array = &analysis->arrays.items[matched->group->array];
    int64_t elements = found.padding_bytes / matched->group->stride_bytes;
    wg_finding_wish((struct wg_layout){WG_TRIAL_PAD, .shift_bytes = (uint32_t)found.padding_bytes},
                    finding);
    finding->description = wg_format("%s start %" PRId64 " bytes past a sector boundary",
                                     matched->accesses, found.bytes);
    finding->advice = wg_format(
        "%s Put %" PRId64 " more element%s (%" PRId64 " bytes) in front of it, so that the first "
        "one that a warp touches lies on a %" PRId64 "-byte boundary.%s",
        (int64_t)(array->pointer % WG_SECTOR_BYTES) == found.bytes
            ? "The array's pointer is itself off by that much."
            : "The array's index is offset, as by a ghost cell.",
        elements, elements == 1 ? "" : "s", found.padding_bytes, found.boundary_bytes,
        finding->access == WG_ACCESS_STORE && loads_runs(analysis)
            ? " Or shift the loads instead of the stores."
            : "");
}

/* The first element that most warps touch in a row comes to lie on a boundary. */
static struct wg_layout pad_rows(const struct wg_kernel_analysis *analysis,
                                 const struct wg_access_group *group, int64_t pitch, int64_t padded,
                                 int64_t boundary)
{
    size_t anchor = group->sites[group->site_count / 2];
    for (size_t i = 0; i < group->site_count; i++)
        anchor =
            wg_site_writes(&analysis->trace->sites[group->sites[i]]) ? group->sites[i] : anchor;
    uint64_t pointer = analysis->arrays.items[group->array].pointer;
    int64_t column = wg_modulo(wg_distance(pointer, analysis->walks[anchor].origin), pitch);
    return (struct wg_layout){
        WG_TRIAL_PAD, .record_bytes = (uint32_t)pitch, .pitch_bytes = (uint32_t)padded,
        .shift_bytes =
            (uint32_t)wg_modulo(-column - (int64_t)(pointer % WG_CHUNK_BYTES), boundary)};
}

static void explain_pitch(const struct wg_kernel_analysis *analysis,
                          const struct wg_matched_sites *matched, struct wg_misalignment found,
                          struct wg_finding *finding)
{
    enum { LONGEST_ROW_BYTES = 1 << 20 };
    int64_t width = matched->group->stride_bytes, pitch = found.bytes,
            padded = (int64_t)wg_round_up(pitch, found.boundary_bytes);
    if (pitch == 0) {
        finding->description =
            wg_format("%s are in rows that start off sector boundaries", matched->accesses);
        finding->advice = wg_format("Pad rows to a multiple of %" PRId64 " elements, and let warps "
                                    "start at the start of a row.",
                                    found.boundary_bytes / width);
        return;
    }
    finding->pitch_bytes = (double)pitch;
    if (padded <= UINT32_MAX)
        wg_finding_wish(pad_rows(analysis, matched->group, pitch, padded, found.boundary_bytes),
                        finding);
    finding->description = wg_format("%s are misaligned by a pitch of %" PRId64 " bytes, which is "
                                     "not a multiple of 32",
                                     matched->accesses, pitch);
    finding->advice = wg_format("Pad %s from %" PRId64 " to %" PRId64 " elements of %" PRId64
                                " bytes, and put the first one that a warp touches on a %" PRId64
                                "-byte boundary.",
                                pitch > LONGEST_ROW_BYTES ? "planes" : "rows", pitch / width,
                                padded / width, width, found.boundary_bytes);
}

static void explain_tile(const struct wg_matched_sites *matched, int64_t bytes,
                         struct wg_finding *finding)
{
    int64_t width = matched->group->stride_bytes;
    finding->pitch_bytes = (double)bytes;
    finding->description = wg_format(
        "%s are misaligned because blocks start %" PRId64 " bytes apart", matched->accesses, bytes);
    finding->advice =
        wg_format("Let each block advance by %" PRId64 " elements instead of %" PRId64
                  ", or by another multiple of 32 bytes.",
                  (int64_t)wg_round_up(bytes, WG_SECTOR_BYTES) / width, bytes / width);
}

static void explain_shifts(const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    finding->description =
        wg_format("%s are shifted off sector boundaries, in %zu of %zu instructions",
                  matched->accesses, matched->sites.count, matched->group->site_count);
    finding->advice = wg_format(
        "%s",
        finding->access == WG_ACCESS_STORE
            ? "Shift the loads instead of the stores: let each thread pull from its neighbours and "
              "write its own, aligned element."
            : "Load aligned runs and pass the shifted elements between lanes, by shuffles or "
              "shared memory.");
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    struct wg_misalignment found = wg_misalignment_of(analysis, matched->group);
    finding->cures = found.cause == WG_MISALIGNED_BY_NEIGHBOURS ? 0 : WG_CURE(PAD);
    switch (found.cause) {
    case WG_MISALIGNED_BY_NEIGHBOURS:
        finding->description =
            wg_format("%s are misaligned as neighbours of an aligned access", matched->accesses);
        finding->advice = wg_format("Leave it: no layout aligns an element and its neighbours at "
                                    "once, and they share their sectors in the cache.");
        return WG_REMEDY_NEEDLESS;
    case WG_MISALIGNED_BY_OFFSET:
        explain_offset(analysis, matched, found, finding);
        break;
    case WG_MISALIGNED_BY_PITCH:
        explain_pitch(analysis, matched, found, finding);
        break;
    case WG_MISALIGNED_BY_TILE:
        explain_tile(matched, found.bytes, finding);
        break;
    case WG_MISALIGNED_BY_SHIFTS:
        explain_shifts(matched, finding);
        break;
    case WG_MISALIGNED_BY_DATA:
        finding->description =
            wg_format("%s start at varying places within a sector", matched->accesses);
        finding->advice =
            wg_format("If the data allows it, pad each run to a multiple of 32 bytes.");
        return WG_REMEDY_BOUND;
    }
    return WG_REMEDY_MECHANICAL;
}

static void cure(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                 struct wg_variant *variant)
{
    size_t shifted_stores = 0;
    for (size_t i = 0; i < group->site_count; i++)
        shifted_stores += analysis->trace->sites[group->sites[i]].access == WG_ACCESS_STORE &&
                          matches(analysis, group->sites[i]);
    wg_align(analysis, group, variant);
    if (shifted_stores > 0 && wg_misalignment_of(analysis, group).cause == WG_MISALIGNED_BY_SHIFTS)
        wg_shift_loads(analysis, shifted_stores, variant);
}

const struct wg_pattern wg_pattern_misaligned = {
    .key = "misaligned",
    .summary = "A warp touches a run that starts off a sector boundary.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
};
