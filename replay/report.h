/* How a job's progress and its end reach the broker. */
#pragma once

#include "base/error.h"
#include "collector/guest/driver.h"
#include "replay/job.h"

/* Ends the process if the broker has gone. */
void wg_report_send(const struct wg_job_report *report);

/* Call before kernels that took `duration_ns` in the program, and after them. */
void wg_report_running(double duration_ns, bool is_instrumented);
void wg_report_preparing(void);

/* Fills in the end of a job that has failed, and returns false. */
bool wg_job_fail(struct wg_job_report *end, enum wg_replay_outcome outcome, const char *format, ...)
    WG_PRINTF(3);

/* The same unless `result` is success. `doing` completes "the replay could not". */
bool wg_job_check(struct wg_job_report *end, CUresult result, const char *doing);
