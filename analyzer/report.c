#include "analyzer/report.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/accesses/lanes.h"
#include "analyzer/cubin/names.h"
#include "analyzer/kernel_report.h"
#include "base/compare.h"
#include "base/memory.h"
#include "model/calibration.h"

/* Block shapes are ranked for this many of the traced classes, the costliest ones. */
enum { MAX_RANKED_CLASSES = 100 };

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

/* One class to analyse. */
struct job {
    const struct wg_class *recorded;
    struct wg_kernel_report *kernel;
    struct wg_analysis_options options;
    struct wg_error *error;
};

static double known(double value)
{
    return isfinite(value) ? value : 0;
}

static int compare_times(const void *left, const void *right)
{
    const struct wg_class *a = ((const struct job *)left)->recorded;
    const struct wg_class *b = ((const struct job *)right)->recorded;
    if (known(a->total_ns) != known(b->total_ns))
        return known(a->total_ns) > known(b->total_ns) ? -1 : 1;
    return WG_COMPARE(a, b);
}

static int compare_cubins(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct job *)left)->recorded->cubin;
    uintptr_t b = (uintptr_t)((const struct job *)right)->recorded->cubin;
    return a != b ? WG_COMPARE(a, b) : compare_times(left, right);
}

static bool is_other_model(const struct wg_calibration *calibration, const struct wg_device *device)
{
    return calibration && strcmp(calibration->device.name, device->name) != 0;
}

/* Gives the kernels their places in the report, and returns the jobs by cubin. */
static struct job *plan_jobs(struct wg_report *report, const struct wg_calibration *chosen)
{
    const struct wg_profile *profile = report->profile;
    struct job *jobs = wg_allocate(profile->class_count, sizeof *jobs);
    for (size_t i = 0; i < profile->class_count; i++)
        jobs[i].recorded = &profile->classes[i];
    qsort(jobs, profile->class_count, sizeof *jobs, compare_times);
    size_t traced = 0;
    for (size_t i = 0; i < profile->class_count; i++) {
        size_t device = jobs[i].recorded->device;
        const struct wg_calibration *calibration = chosen ? chosen : profile->calibrations[device];
        traced += jobs[i].recorded->traced;
        jobs[i].kernel = &report->kernels[i];
        jobs[i].options = (struct wg_analysis_options){
            calibration, is_other_model(calibration, &profile->devices[device]),
            traced <= MAX_RANKED_CLASSES};
    }
    if (traced > MAX_RANKED_CLASSES)
        wg_notes_add(&report->notes, "Block shapes are ranked only for the %d costliest kernels.",
                     MAX_RANKED_CLASSES);
    qsort(jobs, profile->class_count, sizeof *jobs, compare_cubins);
    return jobs;
}

static void run_job(const struct wg_profile *profile, const struct wg_image *image, struct job *job)
{
    struct wg_recorded_kernel recorded;
    job->error =
        wg_recorded_kernel_load(profile, job->recorded - profile->classes, image, &recorded);
    if (job->error)
        return;
    wg_analyse_kernel(profile, &recorded, &job->options, job->kernel);
    wg_recorded_kernel_clear(&recorded);
}

/* The jobs share one cubin, which is open only while they run. */
static void run_jobs(const struct wg_profile *profile, struct job *jobs, size_t count)
{
    const struct wg_cubin *cubin = jobs[0].recorded->cubin;
    struct wg_image *image = NULL;
    struct wg_error *error = cubin ? wg_image_open(cubin->bytes, cubin->size, &image) : NULL;
#pragma omp taskloop grainsize(1)
    for (size_t i = 0; i < count; i++) {
        run_job(profile, image, &jobs[i]);
        if (error)
            wg_notes_add(&jobs[i].kernel->notes, "Its machine code was not read: %s.",
                         error->message);
    }
    wg_error_destroy(error);
    wg_image_close(image);
}

static struct wg_error *analyse_classes(struct wg_report *report,
                                        const struct wg_calibration *chosen)
{
    const struct wg_profile *profile = report->profile;
    WG_AUTO_FREE struct job *jobs = plan_jobs(report, chosen);
#pragma omp parallel
#pragma omp single
    for (size_t first = 0, end; first < profile->class_count; first = end) {
        end = first + 1;
        while (end < profile->class_count &&
               jobs[end].recorded->cubin == jobs[first].recorded->cubin)
            end++;
#pragma omp task firstprivate(first, end)
        run_jobs(profile, &jobs[first], end - first);
    }
    struct wg_error *error = NULL;
    for (size_t i = 0; i < profile->class_count; i++) {
        if (error)
            wg_error_destroy(jobs[i].error);
        else
            error = jobs[i].error;
    }
    return error;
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
        for (size_t k = 0; k < kernel->finding_count; k++)
            kernel->findings[k].saved_program_share =
                kernel->findings[k].saved_us / kernel->prediction.time_us * kernel->program_share;
    }
    report->traced_share = known(traced_us / report->total_us);
}

static bool lacks_lines(const struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < kernel->finding_count; i++)
        for (size_t k = 0; k < kernel->findings[i].location_count; k++)
            if (kernel->findings[i].locations[k].at.file)
                return false;
    return kernel->finding_count > 0;
}

static void add_notes(struct wg_report *report)
{
    const struct wg_calibration *calibration = report->calibration;
    for (size_t i = 0; i < report->kernel_count; i++)
        if (lacks_lines(&report->kernels[i]))
            wg_notes_add(&report->notes, "Some findings have an offset in place of a source line. "
                                         "Compile with -lineinfo to get lines; it costs no speed.");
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
    struct wg_error *error = analyse_classes(created, calibration);
    if (error) {
        wg_report_destroy(created);
        return error;
    }
    choose_device(created, calibration);
    name_kernels(created);
    share_out_time(created);
    add_notes(created);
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
    wg_notes_clear(&report->notes);
    free(report);
}
