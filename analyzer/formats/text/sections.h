/* The parts of a text report. */
#pragma once

#include "analyzer/diff/diff.h"
#include "analyzer/formats/text/page.h"
#include "analyzer/formats/todo_list.h"
#include "analyzer/quantity.h"

/* The opening lines: what ran, how much of it was seen, and what there is to gain. */
void wg_text_summary(struct wg_page *page, const struct wg_report *report,
                     const struct wg_todo_list *todo);

/* What savings are shares of, such as "the run". */
const char *wg_text_run_name(const struct wg_report *report);

void wg_text_actions(struct wg_page *page, const struct wg_report *report);

/* Returns how many it wrote. */
size_t wg_text_actions_briefly(struct wg_page *page, const struct wg_report *report, size_t most);

void wg_text_command(struct wg_page *page, const char *purpose, const char *command);
void wg_text_invite_trials(struct wg_page *page, const struct wg_report *report);
void wg_text_stalls(struct wg_page *page, const struct wg_kernel_report *kernel);
void wg_text_trials(struct wg_page *page, const struct wg_kernel_report *kernel);

void wg_text_todo_list(struct wg_page *page, const struct wg_report *report,
                       const struct wg_todo_list *todo);
void wg_text_calls(struct wg_page *page, const struct wg_run_time *time);
void wg_text_ranges(struct wg_page *page, const struct wg_run_time *time);
void wg_text_ranks(struct wg_page *page, const struct wg_report *report);
void wg_text_kernels(struct wg_page *page, const struct wg_report *report);

/* The kernels that were not seen or modelled in full, and the report's notes. */
void wg_text_gaps(struct wg_page *page, const struct wg_report *report);
bool wg_text_has_gaps(const struct wg_report *report);

void wg_text_actions_taken(struct wg_page *page, const struct wg_diff *diff);

/* The two profiles may come from two checkouts, so the paths of each have their own root. */
void wg_text_diff(struct wg_page *page, const struct wg_diff *diff, const char *wanted_root);

/* One diagnostic in the style of a compiler, for the finding at `index`. The headline is its first
 * line alone, and the echoes are the arrays of the later findings that repeat it. */
void wg_text_finding(struct wg_page *page, const struct wg_kernel_report *kernel,
                     const struct wg_finding *const *findings, size_t count, size_t index);
void wg_text_echoes(struct wg_page *page, const struct wg_finding *const *findings, size_t count,
                    size_t first);
void wg_text_headline(struct wg_page *page, const struct wg_task_item *item, enum wg_style style,
                      const char *severity);
void wg_text_lanes(struct wg_page *page, const struct wg_finding *finding);

/* The first place with its line of source, and the names of the others. */
void wg_text_places(struct wg_page *page, const char *kernel, const struct wg_location *locations,
                    size_t count);
void wg_text_remark(struct wg_page *page); /* Starts a line below that. */

/* A task's kernel and what its cures gain. */
void wg_text_task_title(struct wg_page *page, const struct wg_report *report,
                        const struct wg_task *task);
