/* How evenly GPU time is spread over the ranks of an MPI job. */
#pragma once

#include "analyzer/report.h"

struct wg_balance {
    struct wg_rank_time fastest, slowest;
    double mean_ns;
    double imbalance; /* How far the slowest is above the mean: 0.25 for a quarter. */
};

/* Each rank's time over all kernels of the profile, by rank. The caller frees the result. */
struct wg_rank_time *wg_ranks_total(const struct wg_report *report, size_t *count);

/* The imbalance is NAN with fewer than two ranks. */
struct wg_balance wg_ranks_balance(const struct wg_rank_time *ranks, size_t count);
