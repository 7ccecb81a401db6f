#include "analyzer/cures/layouts.h"
#include "analyzer/findings/locations.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

static bool matches(const struct wg_study *study, size_t site)
{
    const struct wg_family *family = study->families.of_site[site];
    /* A stencil on every other point also touches both halves of each pair. */
    bool is_stencil =
        family->reaches_neighbours && family->stride_bytes <= 2 * family->widest_bytes;
    /* So do a few points of one column, which are no record. */
    bool is_column = family->stride_bytes > 4 * WG_CHUNK_BYTES &&
                     family->field_bytes < family->stride_bytes / WG_LANES;
    /* Triton gives each thread several elements of one strided tensor. */
    bool is_tensor = family->has_even_fields && wg_site_is_python(study, site);
    return family->filler == WG_FILLED_BY_FIELDS && !is_stencil && !is_column && !is_tensor;
}

/* The widest access that every record could use throughout, if that is wider than now; or 0. */
static uint32_t vector_bytes(const struct wg_family *family)
{
    enum { WIDEST = 16 };
    if (family->field_bytes != family->stride_bytes || family->stride_bytes > 2 * WIDEST)
        return 0;
    for (uint32_t bytes = WIDEST; bytes > family->narrowest_bytes; bytes /= 2)
        if (family->stride_bytes % bytes == 0)
            return bytes;
    return 0;
}

/* An unrolled loop over a thread's 4 or 8 elements of a plain array looks just like a record. */
static bool may_be_share(const struct wg_family *family)
{
    return family->field_bytes == family->stride_bytes &&
           family->narrowest_bytes == family->widest_bytes &&
           (family->field_count == 4 || family->field_count == 8);
}

/* A loop over the fields reaches more of them than it has instructions. */
static struct wg_family with_all_fields(const struct wg_study *study, struct wg_family family)
{
    enum { LONGEST_RECORD = 1024, MOST_REQUESTS = 256 };
    const struct wg_visits *visits = &study->visits;
    bool is_used[LONGEST_RECORD] = {0};
    uint32_t count = 0, bytes = 0;
    for (size_t i = 0; i < family.site_count && family.stride_bytes <= LONGEST_RECORD; i++) {
        const struct wg_visit *visit = &visits->items[visits->starts[family.sites[i]]];
        const struct wg_visit *end = &visits->items[visits->starts[family.sites[i] + 1]];
        for (const struct wg_visit *first = visit;
             visit < end && visit < first + MOST_REQUESTS && visit->warp == first->warp; visit++) {
            const struct wg_request *request = visit->request;
            uint64_t field =
                wg_request_address(study->trace, request, __builtin_ctz(request->mask)) %
                (uint64_t)family.stride_bytes;
            count += !is_used[field];
            bytes += is_used[field] ? 0 : study->trace->sites[request->site].width_bytes;
            is_used[field] = true;
        }
    }
    if (count > family.field_count && bytes <= family.stride_bytes) {
        family.field_count = count;
        family.field_bytes = bytes;
    }
    return family;
}

static enum wg_remedy explain(const struct wg_study *study, const struct wg_group *group,
                              struct wg_finding *finding)
{
    struct wg_family record = with_all_fields(study, *group->family), *family = &record;
    uint32_t vector = vector_bytes(family);
    finding->description =
        wg_format("%s use %u fields (%u bytes) of consecutive %.0f-byte records", group->accesses,
                  family->field_count, family->field_bytes, (double)family->stride_bytes);
    wg_finding_advise(finding,
                      "Make %s a struct of arrays: one array for each of the %u fields, indexed by "
                      "field * records + record.",
                      study->arrays.items[family->array].label, family->field_count);
    if (vector)
        wg_finding_advise(finding,
                          "Or align the record to %u bytes and move it in vectors of that size.",
                          vector);
    if (may_be_share(family))
        wg_finding_advise(finding, "If it is a plain array with several elements for each thread, "
                                   "put a thread's elements blockDim.x apart.");
    return WG_REMEDY_MECHANICAL;
}

const struct wg_pattern wg_pattern_struct = {
    .key = "struct",
    .summary = "A warp touches several fields of consecutive records.",
    .matches = matches,
    .explain = explain,
    .cure = wg_layout_split,
};
