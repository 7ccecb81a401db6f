/* The state in which actions are chosen: the edits that there are, and those made so far. Private
 * to analyzer/actions/. */
#pragma once

#include "analyzer/actions/estimate.h"

/* The launch classes of one name. An edit of the code changes them all. */
struct wg_function_edits {
    const size_t *kernels; /* Indices in the report, costliest first. */
    size_t kernel_count;
    double total_us;
    uint64_t layouts;           /* That it meets. */
    uint32_t vetoed;            /* Cures that would be wrong in one of its classes. */
    uint32_t proven, predicted; /* The cures chosen for it. */
    struct wg_edits made;       /* Without layouts. */
};

/* What one action would do. */
struct wg_bundle {
    uint64_t layouts;
    struct wg_member {
        struct wg_function_edits *function;
        bool is_proven; /* Which of its two sets of cures. */
    } * members;
    size_t member_count;
    bool is_settled;
};

struct wg_edit_plan {
    struct wg_report *report;
    struct wg_function_edits *functions; /* Costliest first. */
    size_t function_count;
    size_t *by_function; /* Owns what their `kernels` point to. */
    uint64_t chosen_layouts, made_layouts;
    struct wg_bundle *bundles;
    size_t bundle_count;
};

/* Over all launches of a function, with these edits. */
double wg_function_time_us(const struct wg_edit_plan *plan,
                           const struct wg_function_edits *function, struct wg_edits edits);

/* The edits of a function now, and with a bundle on top unless that is NULL. */
struct wg_edits wg_function_edits_with(const struct wg_edit_plan *plan,
                                       const struct wg_function_edits *function,
                                       const struct wg_bundle *bundle);

/* Groups the report's classes by name. Release the result with wg_edit_plan_clear. */
struct wg_edit_plan wg_edit_plan_create(struct wg_report *report);
void wg_edit_plan_clear(struct wg_edit_plan *plan);

/* Decides which layouts and cures the program should end with, and bundles them. Says in the
 * report's notes why a layout that would help a kernel is not among them. */
void wg_edit_plan_choose(struct wg_edit_plan *plan);

/* What the bundle would change, on top of the edits made so far. */
struct wg_action wg_describe_bundle(const struct wg_edit_plan *plan,
                                    const struct wg_bundle *bundle);

/* The greatest bound of a function, on top of the edits made so far; or a saving of 0. */
struct wg_action wg_describe_bound(const struct wg_edit_plan *plan,
                                   const struct wg_function_edits *function);

/* Adds to the report's notes who would gain and who would lose by a layout. */
void wg_explain_refusal(const struct wg_edit_plan *plan, size_t layout);
