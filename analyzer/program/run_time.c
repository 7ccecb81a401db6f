#include "analyzer/program/run_time.h"

#include <math.h>

struct wg_error *wg_account_for_time(struct wg_report *report)
{
    const struct wg_profile *profile = report->profile;
    report->time = (struct wg_run_time){NAN, NAN, NAN};
    if (profile->wall_ns == 0)
        return NULL;
    report->time = (struct wg_run_time){.wall_us = profile->wall_ns / 1e3};
    for (size_t i = 0; i < profile->operation_count; i++)
        if (profile->operations[i].operation.kind <= WG_MEMSET)
            report->time.copy_us += (double)profile->operations[i].operation.duration_ns / 1e3;
    report->time.idle_us = fmax(0, report->time.wall_us - report->total_us - report->time.copy_us);
    return NULL;
}
