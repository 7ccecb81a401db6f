/* Everything that is known about one kernel before any finding is made. Patterns read it. */
#pragma once

#include "analyzer/accesses/family.h"
#include "analyzer/report.h"
#include "analyzer/subject.h"

/* A cure is worth making when it saves this share of the kernel's time. */
#define WG_WORTHWHILE_SHARE 0.10

/* The model does not resolve smaller differences of time. */
#define WG_RESOLUTION_US 2.0

struct wg_ranking {
    struct wg_block_shape *shapes; /* Fastest first. */
    size_t count;
    bool best_saves_traffic; /* The first shape wins by reuse, not by parallelism. */
    /* A re-tiled sample is idealised. This scales its time so that the launched shape keeps the
     * time that was predicted from the real sample. */
    double scale;
};

struct wg_study {
    const struct wg_profile *profile;
    const struct wg_subject *subject;
    const struct wg_kernel *kernel;
    const struct wg_geometry *geometry;
    /* The recorded trace; or without one, sites made from the instruction counts. */
    const struct wg_trace *trace;
    struct wg_trace counted;

    struct wg_arrays arrays;
    struct wg_visits visits;
    struct wg_walk *walks; /* Per site. */
    struct wg_families families;

    const struct wg_calibration *calibration;
    bool is_predicted;
    struct wg_prediction prediction;
    struct wg_site_traffic *traffic; /* Per site. */
    char *unpriced;                  /* Why no cure can be priced, as a clause; NULL if they can. */
    struct wg_ranking ranking;       /* Empty until wg_rank_block_shapes. */
};

/* `calibration` may be NULL. The study must not be copied; release it with wg_study_clear. */
void wg_study_begin(const struct wg_profile *profile, const struct wg_subject *subject,
                    const struct wg_calibration *calibration, struct wg_study *study);
void wg_study_clear(struct wg_study *study);

/* The time of a variant of the studied kernel, or NAN if it cannot be priced. */
double wg_study_predict(const struct wg_study *study, const struct wg_kernel *variant);
