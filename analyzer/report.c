#include "analyzer/report.h"

#include <math.h>
#include <string.h>

#include "analyzer/actions/actions.h"
#include "analyzer/actions/options.h"
#include "analyzer/cubin/names.h"
#include "analyzer/findings/evidence.h"
#include "analyzer/jobs.h"
#include "analyzer/kernel_report.h"
#include "analyzer/program/arrays.h"
#include "analyzer/program/libraries.h"
#include "analyzer/program/run_time.h"
#include "base/memory.h"
#include "model/calibration.h"

const char *wg_coverage_name(enum wg_coverage coverage)
{
    static const char *const names[] = {"timed", "counted", "traced"};
    return names[coverage];
}

const char *wg_verdict_name(enum wg_verdict verdict)
{
    static const char *const names[] = {"fix", "inherent", "unknown", "harmless"};
    return names[verdict];
}

const char *wg_access_name(enum wg_access access)
{
    static const char *const names[] = {"load", "store", "atomic", "async", "barrier"};
    return names[access];
}

static double known(double value)
{
    return isfinite(value) ? value : 0;
}

static bool is_other_model(const struct wg_calibration *calibration, const struct wg_device *device)
{
    return calibration && strcmp(calibration->device.name, device->name) != 0;
}

static void name_kernels(struct wg_report *report)
{
    WG_AUTO_FREE const char **names = wg_allocate(report->kernel_count, sizeof *names);
    for (size_t i = 0; i < report->kernel_count; i++)
        names[i] = report->kernels[i].name = wg_demangle(report->kernels[i].recorded->name);
    WG_AUTO_FREE char **labels = wg_labels_create(names, report->kernel_count);
    for (size_t i = 0; i < report->kernel_count; i++)
        report->kernels[i].label = labels[i];
}

static void share_out_time(struct wg_report *report)
{
    for (size_t i = 0; i < report->kernel_count; i++)
        report->total_us += known(report->kernels[i].total_us);
    double traced_us = 0;
    for (size_t i = 0; i < report->kernel_count; i++) {
        struct wg_kernel_report *kernel = &report->kernels[i];
        kernel->program_share = known(kernel->total_us / report->total_us);
        traced_us += kernel->coverage == WG_COVERAGE_TRACED ? known(kernel->total_us) : 0;
    }
    report->traced_share = known(traced_us / report->total_us);
}

static bool lacks_lines(const struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < kernel->finding_count; i++)
        for (size_t k = 0; k < kernel->findings[i].location_count; k++)
            if (kernel->findings[i].locations[k].at.file)
                return false;
    return kernel->finding_count > 0 && !kernel->definition.file && !kernel->library;
}

/* The user's function was found, and has no debug information. */
static bool lacks_host_line(const struct wg_call_site *call)
{
    return call && !call->file && call->api && strstr(call->api, " in ");
}

static bool lacks_host_lines(const struct wg_report *report)
{
    bool lacks = false;
    for (size_t i = 0; i < report->kernel_count; i++)
        lacks |= lacks_host_line(report->kernels[i].recorded->call);
    for (size_t i = 0; i < report->time.call_count; i++)
        lacks |= lacks_host_line(report->time.calls[i].call);
    return lacks;
}

static bool is_paced_by_calls(const struct wg_report *report)
{
    const double idle_share = 0.25, most_us_per_launch = 50;
    double launches = 0;
    for (size_t i = 0; i < report->kernel_count; i++)
        launches += (double)report->kernels[i].recorded->launches;
    return report->time.idle_us > idle_share * report->time.wall_us &&
           report->time.idle_us < most_us_per_launch * launches;
}

static void add_notes(struct wg_report *report)
{
    const struct wg_calibration *calibration = report->calibration;
    for (size_t i = 0; i < report->kernel_count; i++)
        if (lacks_lines(&report->kernels[i]))
            wg_notes_add(&report->notes,
                         "Some findings have an offset in place of a source line. Compile with %s "
                         "to get lines; it costs no speed.",
                         report->kernels[i].language == WG_NUMBA ? "cuda.jit(lineinfo=True)"
                                                                 : "-lineinfo");
    if (lacks_host_lines(report))
        wg_notes_add(&report->notes, "Calls on the host are given without their lines. Compiling "
                                     "with -g adds them, and leaves the kernels as they are.");
    if (is_paced_by_calls(report))
        wg_notes_add(&report->notes,
                     "Profiling adds some microseconds to each launch and wait. Without it this "
                     "run is less idle, and savings are larger shares of it.");
    if (!(report->time.wall_us > 0))
        wg_notes_add(&report->notes, "The profile has no wall time and no copies, so savings are "
                                     "shares of the kernels' time.");
    if (!calibration)
        return;
    for (size_t i = 0; i < calibration->notes.count; i++)
        wg_notes_add(&report->notes, "Calibration: %s", calibration->notes.items[i]);
    if (report->device && calibration->device.architecture != report->device->architecture)
        wg_notes_add(&report->notes,
                     "The kernels were recorded on sm_%u and are predicted for sm_%u. "
                     "Their machine code would differ there, so the predictions are rough.",
                     report->device->architecture, calibration->device.architecture);
}

/* The device that did most of the work speaks for the profile. */
static void choose_device(struct wg_report *report, const struct wg_calibration *chosen)
{
    const struct wg_profile *profile = report->profile;
    size_t device = report->kernel_count ? report->kernels[0].recorded->device : 0;
    report->calibration = chosen;
    if (profile->device_count == 0)
        return;
    report->device = &profile->devices[device];
    report->calibration = chosen ? chosen : profile->calibrations[device];
    report->is_other_gpu = is_other_model(report->calibration, report->device);
}

static void conclude(struct wg_report *report)
{
    for (size_t i = 0; i < report->kernel_count; i++) {
        struct wg_kernel_report *kernel = &report->kernels[i];
        if (!kernel->library)
            wg_add_finding_options(kernel, 0, kernel);
        if (!report->is_other_gpu)
            wg_add_trial_options(report, kernel);
        wg_weigh_evidence(report, kernel);
        wg_sort_findings(kernel);
        for (size_t k = 0; k < kernel->finding_count; k++)
            kernel->findings[k].saved_program_share =
                kernel->findings[k].saved_share * kernel->program_share;
    }
    wg_plan_actions(report);
}

static struct wg_error *fill_report(struct wg_report *report, const struct wg_calibration *chosen)
{
    WG_TRY(wg_analyse_classes(report, chosen));
    choose_device(report, chosen);
    name_kernels(report);
    share_out_time(report);
    report->kernel_of_class = wg_allocate(report->kernel_count, sizeof *report->kernel_of_class);
    for (size_t i = 0; i < report->kernel_count; i++) {
        report->kernel_of_class[report->kernels[i].recorded - report->profile->classes] = i;
        wg_recognise_library(&report->kernels[i]);
    }
    wg_gather_arrays(report);
    wg_infer_layouts(report);
    WG_TRY(wg_price_layouts(report, chosen));
    WG_TRY(wg_account_for_time(report));
    conclude(report);
    add_notes(report);
    return NULL;
}

struct wg_error *wg_report_create(const struct wg_profile *profile,
                                  const struct wg_calibration *calibration,
                                  struct wg_report **report)
{
    struct wg_report *created = wg_allocate(1, sizeof *created);
    created->profile = profile;
    created->kernel_count = profile->class_count;
    created->kernels = wg_allocate(profile->class_count, sizeof *created->kernels);
    for (size_t i = 0; i < profile->notes.count; i++)
        wg_notes_add(&created->notes, "%s", profile->notes.items[i]);
    struct wg_error *error = fill_report(created, calibration);
    if (error) {
        wg_report_destroy(created);
        return error;
    }
    *report = created;
    return NULL;
}

void wg_report_destroy(struct wg_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->kernel_count; i++)
        wg_kernel_report_clear(&report->kernels[i]);
    free(report->kernels);
    for (size_t i = 0; i < report->action_count; i++)
        wg_action_clear(&report->actions[i]);
    free(report->actions);
    wg_program_arrays_clear(report);
    wg_run_time_clear(&report->time);
    free(report->kernel_of_class);
    wg_notes_clear(&report->notes);
    free(report);
}

bool wg_report_has_trials(const struct wg_report *report)
{
    for (size_t i = 0; i < report->profile->class_count; i++)
        if (report->profile->classes[i].trial_count > 0)
            return true;
    return false;
}
