/* Turns a report's findings and trials into a short list of actions whose savings add up. */
#pragma once

#include "analyzer/report.h"

/* An action is in the headline from this share of the run. */
#define WG_HEADLINE_SHARE 0.01

/* Sets report->actions: the headline by saving, then lesser actions, then bounds. The kernels must
 * have their options. */
void wg_plan_actions(struct wg_report *report);

struct wg_headline {
    size_t action_count;
    double saved_us, measured_us; /* In all, and the part of it that trials measured. */
};

struct wg_headline wg_headline_of(const struct wg_report *report);

/* A report of only some kernels shows only the actions that change one of them. */
bool wg_report_shows(const struct wg_report *report, const struct wg_action *action);
