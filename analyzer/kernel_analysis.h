/* Everything that is known about one kernel before any finding is made. Patterns, limits and cures
 * only read it. */
#pragma once

#include "analyzer/accesses/access_group.h"
#include "analyzer/recorded_kernel.h"
#include "analyzer/report.h"
#include "analyzer/source/parameters.h"

/* A cure is worth making when it saves this share of the kernel's time. */
#define WG_WORTHWHILE_SHARE 0.10

/* The model does not resolve smaller differences of time. */
#define WG_RESOLUTION_US 2.0

enum { WG_MOST_REGISTERS = 255 }; /* Per thread. */

struct wg_ranking {
    struct wg_block_shape *shapes; /* Fastest first. */
    size_t count;
    bool best_saves_traffic; /* The first shape wins by reuse, not by parallelism. */
    /* A re-tiled sample is idealised. This scales its time so that the launched shape keeps the
     * time that was predicted from the real sample. */
    double scale;
};

struct wg_kernel_analysis {
    const struct wg_profile *profile;
    const struct wg_recorded_kernel *recorded;
    const struct wg_kernel *kernel; /* Points to `completed`. */
    struct wg_kernel completed;     /* The recorded one, with what had to be inferred. */
    bool *host_sites;
    struct wg_divergence *divergences;
    const struct wg_geometry *geometry;
    /* The recorded trace; or without one, sites made from the instruction counts. */
    const struct wg_trace *trace;
    struct wg_trace counted;

    struct wg_frame definition;
    struct wg_parameter_list parameters;
    enum wg_language language;
    struct wg_arrays arrays;
    struct wg_request_index by_site;
    struct wg_walk *walks; /* Per site. */
    struct wg_access_groups groups;

    const struct wg_calibration *calibration;
    bool is_predicted;
    struct wg_prediction prediction;
    struct wg_site_traffic *traffic; /* Per site. */
    char *unpriced;                  /* Why no cure can be priced, as a clause; NULL if they can. */
    struct wg_ranking ranking;       /* Borrowed; empty except in a view from wg_with_ranking. */
};

/* `calibration` may be NULL. So may `known`, an earlier prediction of the same kernel, which saves
 * the time of another and leaves `traffic` empty. The analysis must not be copied; release it with
 * wg_kernel_analysis_clear. */
void wg_kernel_analysis_init(const struct wg_profile *profile,
                             const struct wg_recorded_kernel *recorded,
                             const struct wg_calibration *calibration,
                             const struct wg_prediction *known,
                             struct wg_kernel_analysis *analysis);
void wg_kernel_analysis_clear(struct wg_kernel_analysis *analysis);

/* A view of the analysis that also has a ranking of block shapes. It borrows both. */
static inline struct wg_kernel_analysis wg_with_ranking(const struct wg_kernel_analysis *analysis,
                                                        struct wg_ranking ranking)
{
    struct wg_kernel_analysis view = *analysis;
    view.ranking = ranking;
    return view;
}

/* The time of a variant of the analysed kernel, or NAN if it cannot be priced. */
double wg_predict_variant(const struct wg_kernel_analysis *analysis,
                          const struct wg_kernel *kernel);
