/* A report's findings, by verdict and by what they cost. A kernel that is launched in many
 * shapes is changed once, so its findings are gathered and their repeats dropped. */
#pragma once

#include "analyzer/report.h"

struct wg_task_item {
    const struct wg_kernel_report *kernel;
    const struct wg_finding *finding;
};

/* Per launch; NAN if no cure is priced. */
struct wg_joint_saving {
    double us, share;
    enum wg_evidence evidence;
};

/* The findings of one verdict in the launch classes of one name. */
struct wg_task {
    enum wg_verdict verdict;
    const struct wg_kernel_report *kernel; /* The class with most to gain. */
    struct wg_joint_saving saving;         /* In that class. */
    size_t class_count;
    double program_share, saved_program_share; /* Over all those classes. */
    bool saving_is_bound;                      /* The real gain can only be smaller. */
    struct wg_task_item *items;
    size_t item_count;
};

struct wg_todo_list {
    struct wg_task *tasks; /* By verdict, then by saving, then by time. */
    size_t task_count;
    size_t fix_count;           /* Of tasks; they come first. */
    double saved_program_share; /* By those tasks. */
    bool saving_is_bound;       /* That of one of them is. */
};

/* The to-do list points into the report. Release it with wg_todo_list_clear. */
struct wg_todo_list wg_todo_list_make(const struct wg_report *report);
void wg_todo_list_clear(struct wg_todo_list *todo);

/* What the cures of one verdict save. Savings do not add up:
 * coalescing fixes were priced together, and any other cure counts alone. */
struct wg_joint_saving wg_joint_saving(const struct wg_kernel_report *kernel,
                                       enum wg_verdict verdict);

/* A finding echoes an earlier one if it says the same of another array on the same line. Gives the
 * position of the one that is echoed, or else `index`. */
size_t wg_finding_original(const struct wg_finding *const *findings, size_t index);
