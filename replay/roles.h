/* What a replay process does with a snapshot, in each of its roles. */
#pragma once

#include "collector/spool/config.h"
#include "replay/stage.h"

struct wg_role {
    /* Before the driver starts. False, with the cause in the spool, if the role cannot be played.
     */
    bool (*start)(const struct wg_collector_config *config);
    void (*warm_up)(int device); /* Once there is a context. May be NULL. */
    bool (*run)(struct wg_stage *stage, const struct wg_job *job, struct wg_job_report *end);
};

extern const struct wg_role wg_counter, wg_tracer, wg_prover;
