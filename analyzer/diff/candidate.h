/* A launch class that waits to be paired, and the rules that say which two are the same kernel. */
#pragma once

#include "analyzer/diff/diff.h"

struct wg_diff_candidate {
    const struct wg_kernel_report *kernel;
    char *stem;                     /* The name without template arguments. */
    double log_bytes, log_threads;  /* Two measures of its work; the first may be unknown. */
    const struct wg_rename *rename; /* The one that names it, or NULL. */
    bool is_taken;
};

/* The caller frees `stem`. */
struct wg_diff_candidate wg_candidate_of(const struct wg_kernel_report *kernel);

/* Orders candidates by what a rule wants equal, so only those that compare as 0 can match. */
int wg_candidates_compare(const struct wg_diff_candidate *a, const struct wg_diff_candidate *b,
                          enum wg_match match);

/* Whether two candidates that compare as 0 do match. */
bool wg_candidates_match(const struct wg_diff_candidate *a, const struct wg_diff_candidate *b,
                         enum wg_match match);

/* How much two candidates differ in work, launches and name. */
double wg_candidates_distance(const struct wg_diff_candidate *a, const struct wg_diff_candidate *b);
