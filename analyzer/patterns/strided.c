#include <math.h>

#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    return analysis->walks[site].form == WG_FORM_STRIDED ||
           analysis->walks[site].form == WG_FORM_CLUSTERS;
}

/* Both neighbours are loaded, or both are stored, and one vector could hold them. */
static bool is_pair(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group)
{
    const struct wg_site *sites = analysis->trace->sites;
    for (size_t i = 1; i < group->site_count; i++)
        if (sites[group->sites[i]].access != sites[group->sites[0]].access)
            return false;
    return group->field_count > 1 && group->stride_bytes <= 16;
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    const struct wg_walk *walk = &analysis->walks[matched->worst];
    const char *array = analysis->arrays.items[matched->group->array].label;
    if (matched->group->has_even_fields)
        finding->stride_bytes /= matched->group->field_count;
    double stride = fabs(finding->stride_bytes);
    double used = walk->form == WG_FORM_CLUSTERS
                      ? round(walk->segment_bytes / finding->element_bytes) * finding->element_bytes
                      : finding->element_bytes;
    finding->description =
        wg_format("%s use %.0f byte%s at a stride of %.0f bytes", matched->accesses, used,
                  used == 1 ? "" : "s", finding->stride_bytes);
    if (stride == 2 * used)
        finding->advice =
            wg_format("Split %s into its even and its odd elements, %s.", array,
                      is_pair(analysis, matched->group) ? "or move each pair as one vector"
                                                        : "or keep only the half that is used");
    else
        finding->advice = wg_format("Of every %.0f bytes of %s, keep the %.0f in use in a compact "
                                    "array of their own.",
                                    stride, array, used);
    /* The compiler narrows the load in `flags[i] & 4` to one byte. */
    if (finding->access == WG_ACCESS_LOAD && used < sizeof(uint32_t) && stride == sizeof(uint32_t))
        wg_sentence_add(
            &finding->advice,
            "If it holds words of which only some bits are used, give it a narrower type.");
    struct wg_layout layout =
        wg_records_of(matched->group, matched->group->field_count > 1 ? WG_TRIAL_STRUCT_OF_ARRAYS
                                                                      : WG_TRIAL_COMPACT);
    layout.record_bytes = stride <= UINT32_MAX ? (uint32_t)stride : 0;
    layout.field_bytes = (uint32_t)used;
    finding->cures = WG_CURE(COMPACT);
    wg_finding_wish(layout, finding);
    return WG_REMEDY_MECHANICAL;
}

static void cure(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                 struct wg_variant *variant)
{
    if (group->form == WG_FORM_STRIDED)
        wg_layout_split(analysis, group, variant);
    else
        wg_layout_pack(group, variant);
}

const struct wg_pattern wg_pattern_strided = {
    .key = "strided",
    .summary = "A warp touches single elements at a constant stride.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
};
