/* Having cures tried on snapshots, within a budget of time. */
#pragma once

#include "analyzer/trial_plan.h"
#include "record/broker.h"

/* The trials of one class. */
struct wg_class_proof {
    const struct wg_class_plan *plan;
    bool is_awaited; /* It is a target, and its snapshot has not come yet. */
    struct wg_trial *trials;
    size_t trial_count;
};

struct wg_trial_jobs {
    struct wg_class_proof *proofs; /* Costliest first. */
    size_t proof_count, begun_count;
    double left_s;
    const char *ptxas; /* Or NULL. */
};

struct wg_snapshot_handler wg_trial_jobs_handler(struct wg_trial_jobs *jobs);

/* Records why a class gets no trial at all. */
void wg_proof_excuse(struct wg_class_proof *proof, const char *clause);

#define WG_NO_BUDGET_CLAUSE "the budget went to costlier kernels; --budget gives more"
