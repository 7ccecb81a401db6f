/* Holds the model's findings against what was measured: the kernel's own time, and its trials. No
 * predicted time changes. */
#pragma once

#include "analyzer/report.h"

/* Says which cures trials have settled and whether the model may speak for the rest, and gives the
 * findings their final verdicts. The kernel must have its options. */
void wg_weigh_evidence(const struct wg_report *report, struct wg_kernel_report *kernel);

/* The fastest trial that was accepted, or NULL. */
const struct wg_trial *wg_fastest_trial(const struct wg_class *class);
