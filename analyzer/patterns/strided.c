#include <math.h>

#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

static bool matches(const struct wg_study *study, size_t site)
{
    return study->walks[site].form == WG_FORM_STRIDED ||
           study->walks[site].form == WG_FORM_CLUSTERS;
}

/* Both neighbours are loaded, or both are stored, and one vector could hold them. */
static bool is_pair(const struct wg_study *study, const struct wg_family *family)
{
    const struct wg_site *sites = study->trace->sites;
    for (size_t i = 1; i < family->site_count; i++)
        if (sites[family->sites[i]].access != sites[family->sites[0]].access)
            return false;
    return family->field_count > 1 && family->stride_bytes <= 16;
}

static enum wg_remedy explain(const struct wg_study *study, const struct wg_group *group,
                              struct wg_finding *finding)
{
    const struct wg_walk *walk = &study->walks[group->worst];
    const char *array = study->arrays.items[group->family->array].label;
    if (group->family->has_even_fields)
        finding->stride_bytes /= group->family->field_count;
    double stride = fabs(finding->stride_bytes);
    double used = walk->form == WG_FORM_CLUSTERS
                      ? round(walk->piece_bytes / finding->element_bytes) * finding->element_bytes
                      : finding->element_bytes;
    finding->description =
        wg_format("%s use %.0f byte%s at a stride of %.0f bytes", group->accesses, used,
                  used == 1 ? "" : "s", finding->stride_bytes);
    if (stride == 2 * used)
        finding->advice =
            wg_format("Split %s into its even and its odd elements, %s.", array,
                      is_pair(study, group->family) ? "or move each pair as one vector"
                                                    : "or keep only the half that is used");
    else
        finding->advice = wg_format("Of every %.0f bytes of %s, keep the %.0f in use in a compact "
                                    "array of their own.",
                                    stride, array, used);
    /* The compiler narrows the load in `flags[i] & 4` to one byte. */
    if (finding->access == WG_ACCESS_LOAD && used < sizeof(uint32_t) && stride == sizeof(uint32_t))
        wg_finding_advise(
            finding,
            "If it holds words of which only some bits are used, give it a narrower type.");
    return WG_REMEDY_MECHANICAL;
}

static void cure(const struct wg_study *study, const struct wg_family *family,
                 struct wg_draft *draft)
{
    if (family->form == WG_FORM_STRIDED)
        wg_layout_split(study, family, draft);
    else
        wg_layout_pack(family, draft);
}

const struct wg_pattern wg_pattern_strided = {
    .key = "strided",
    .summary = "A warp touches single elements at a constant stride.",
    .matches = matches,
    .explain = explain,
    .cure = cure,
};
