#include "replay/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "collector/snapshot/channel.h"

void wg_report_send(const struct wg_job_report *report)
{
    if (!wg_channel_send(STDIN_FILENO, report, sizeof *report, WG_NOTHING_ATTACHED))
        _exit(1);
}

/* Other processes may share the GPU, and a launch was seen to take 275 times as long when traced.
 */
void wg_report_running(double duration_ns, bool is_instrumented)
{
    enum { SLACK_S = 5, BARE_SLOWDOWN = 10, INSTRUMENTED_SLOWDOWN = 1000 };
    double slowdown = is_instrumented ? INSTRUMENTED_SLOWDOWN : BARE_SLOWDOWN;
    wg_report_send(&(struct wg_job_report){WG_JOB_RUNS,
                                           .patience_s = SLACK_S + slowdown * duration_ns * 1e-9});
}

void wg_report_preparing(void)
{
    wg_report_send(&(struct wg_job_report){.event = WG_JOB_PREPARES});
}

bool wg_job_fail(struct wg_job_report *end, enum wg_replay_outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end->reason, sizeof end->reason, format, arguments);
    va_end(arguments);
    end->outcome = outcome;
    end->trust = WG_TRUST_NONE;
    return false;
}

bool wg_job_check(struct wg_job_report *end, CUresult result, const char *doing)
{
    if (result == CUDA_SUCCESS)
        return true;
    if (wg_driver_is_fault(result)) {
        end->is_last = true;
        return wg_job_fail(end, WG_REPLAY_UNTRUSTED,
                           "its replay faulted (%s), as when it uses function pointers",
                           wg_driver_text(result));
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return wg_job_fail(end, WG_REPLAY_BROKEN, "too little GPU memory was free to replay it");
    return wg_job_fail(end, WG_REPLAY_BROKEN, "the replay could not %s (%s)", doing,
                       wg_driver_text(result));
}
