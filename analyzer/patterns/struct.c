#include "analyzer/cures/layouts.h"
#include "analyzer/patterns/pattern.h"
#include "base/memory.h"

static bool matches(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_access_group *group = analysis->groups.of_site[site];
    /* A stencil on every other point also touches both halves of each pair. */
    bool is_stencil = group->reaches_neighbours && group->stride_bytes <= 2 * group->widest_bytes;
    /* So do a few points of one column, which are no record. */
    bool is_column = group->stride_bytes > 4 * WG_CHUNK_BYTES &&
                     group->field_bytes < group->stride_bytes / WG_LANES;
    /* Triton gives each thread several elements of one strided tensor. */
    bool is_tensor = group->has_even_fields && analysis->language == WG_TRITON;
    return group->filler == WG_FILLED_BY_FIELDS && !is_stencil && !is_column && !is_tensor;
}

/* The widest access that every record could use throughout, if that is wider than now; or 0. */
static uint32_t vector_bytes(const struct wg_access_group *group)
{
    enum { WIDEST = 16 };
    if (group->field_bytes != group->stride_bytes || group->stride_bytes > 2 * WIDEST)
        return 0;
    for (uint32_t bytes = WIDEST; bytes > group->narrowest_bytes; bytes /= 2)
        if (group->stride_bytes % bytes == 0)
            return bytes;
    return 0;
}

/* An unrolled loop over a thread's 4 or 8 elements of a plain array looks just like a record. */
static bool may_be_share(const struct wg_access_group *group)
{
    return group->field_bytes == group->stride_bytes &&
           group->narrowest_bytes == group->widest_bytes &&
           (group->field_count == 4 || group->field_count == 8);
}

/* A loop over the fields reaches more of them than it has instructions. */
static struct wg_access_group with_all_fields(const struct wg_kernel_analysis *analysis,
                                              struct wg_access_group group)
{
    enum { LONGEST_RECORD = 1024, MOST_REQUESTS = 256 };
    const struct wg_request_index *by_site = &analysis->by_site;
    bool is_used[LONGEST_RECORD] = {0};
    uint32_t count = 0, bytes = 0;
    for (size_t i = 0; i < group.site_count && group.stride_bytes <= LONGEST_RECORD; i++) {
        const struct wg_sampled_request *sampled = &by_site->items[by_site->starts[group.sites[i]]];
        const struct wg_sampled_request *end = &by_site->items[by_site->starts[group.sites[i] + 1]];
        for (const struct wg_sampled_request *first = sampled;
             sampled < end && sampled < first + MOST_REQUESTS && sampled->warp == first->warp;
             sampled++) {
            const struct wg_request *request = sampled->request;
            uint64_t field =
                wg_request_address(analysis->trace, request, __builtin_ctz(request->mask)) %
                (uint64_t)group.stride_bytes;
            count += !is_used[field];
            bytes += is_used[field] ? 0 : analysis->trace->sites[request->site].width_bytes;
            is_used[field] = true;
        }
    }
    if (count > group.field_count && bytes <= group.stride_bytes) {
        group.field_count = count;
        group.field_bytes = bytes;
    }
    return group;
}

static enum wg_remedy explain(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding)
{
    struct wg_access_group record = with_all_fields(analysis, *matched->group), *group = &record;
    uint32_t vector = vector_bytes(group);
    finding->description =
        wg_format("%s use %u fields (%u bytes) of consecutive %.0f-byte records", matched->accesses,
                  group->field_count, group->field_bytes, (double)group->stride_bytes);
    /* Fields that this kernel leaves alone need their arrays too. */
    WG_AUTO_FREE char *fields = group->field_bytes < group->stride_bytes
                                    ? wg_format("field")
                                    : wg_format("of the %u fields", group->field_count);
    wg_sentence_add(&finding->advice,
                    "Make %s a struct of arrays: one array for each %s, indexed by "
                    "field * records + record.",
                    analysis->arrays.items[group->array].label, fields);
    if (vector)
        wg_sentence_add(&finding->advice,
                        "Or align the record to %u bytes and move it in vectors of that size.",
                        vector);
    if (may_be_share(group))
        wg_sentence_add(&finding->advice,
                        "If it is a plain array with several elements for each thread, "
                        "put a thread's elements blockDim.x apart.");
    finding->cures = WG_CURE(STRUCT_OF_ARRAYS);
    wg_finding_wish(wg_records_of(group, WG_TRIAL_STRUCT_OF_ARRAYS), finding);
    return WG_REMEDY_MECHANICAL;
}

const struct wg_pattern wg_pattern_struct = {
    .key = "struct",
    .summary = "A warp touches several fields of consecutive records.",
    .matches = matches,
    .explain = explain,
    .cure = wg_layout_split,
};
