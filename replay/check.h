/* Whether a replay leaves what the program's own launch left. This catches all that a snapshot
 * cannot carry, such as function pointers. Each function sets the job's trust, or fails it. */
#pragma once

#include "replay/stage.h"

/* Call after all steps have run. Where the results differ, it runs them again, to see whether the
 * kernel repeats itself. */
bool wg_check_whole(struct wg_stage *stage, struct wg_job_report *end);

/* Call after part of a launch has run, which may only have changed what the whole one did. */
bool wg_check_part(struct wg_stage *stage, struct wg_job_report *end);
