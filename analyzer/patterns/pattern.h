/* A pattern is a way for a warp's lanes to miss coalescing. Each is one file of this folder, named
 * in table.c. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/findings/finding.h"

/* The sites of one array that have one pattern. */
struct wg_matched_sites {
    struct wg_sites sites;
    size_t worst;                        /* Site. */
    const struct wg_access_group *group; /* Of the worst site. */
    const char *accesses;                /* Such as "stores to argument 0". */
};

enum wg_remedy {
    WG_REMEDY_MECHANICAL,
    WG_REMEDY_BOUND,    /* The rewrite shows what is at stake, but no recipe achieves it. */
    WG_REMEDY_NEEDLESS, /* The algorithm asks for these addresses, and the caches serve them. */
};

struct wg_pattern {
    const char *key, *summary; /* As in wg_finding. */
    /* Asked only of sampled global sites with excess sectors that no earlier row has claimed. */
    bool (*matches)(const struct wg_kernel_analysis *analysis, size_t site);
    /* Sets the description, the advice and its cures, and the stride or pitch. */
    enum wg_remedy (*explain)(const struct wg_kernel_analysis *analysis,
                              const struct wg_matched_sites *matched, struct wg_finding *finding);
    /* Rewrites the variant as a programmer would cure one group. */
    void (*cure)(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                 struct wg_variant *variant);
    /* Or NULL. Launches the variant in other blocks, once every cure has moved its data. */
    void (*reshape)(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                    struct wg_variant *variant);
    /* The cure maps threads anew, so it cures this pattern in every array at once. */
    bool maps_threads;
};

/* A layout that takes a strided group's stride for a record, and its widest access for a field. */
static inline struct wg_layout wg_records_of(const struct wg_access_group *group,
                                             enum wg_trial_cure cure)
{
    return (struct wg_layout){
        .cure = cure,
        .record_bytes = group->stride_bytes <= UINT32_MAX ? (uint32_t)group->stride_bytes : 0,
        .field_bytes = group->widest_bytes};
}

/* In the order of matching, which is also the order of curing. It ends in NULL. */
extern const struct wg_pattern *const wg_patterns[];

extern const struct wg_pattern wg_pattern_masked, wg_pattern_transposed, wg_pattern_swapped_axes,
    wg_pattern_per_thread_run, wg_pattern_struct, wg_pattern_strided, wg_pattern_misaligned,
    wg_pattern_irregular, wg_pattern_narrow_block;
