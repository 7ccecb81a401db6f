#include "analyzer/jobs.h"

#include "analyzer/actions/options.h"
#include "analyzer/actions/screening.h"
#include "analyzer/cures/trial_prediction.h"
#include "base/compare.h"
#include "base/memory.h"

/* Of the traced classes, so many of the costliest have their block shapes ranked, so many even if
 * none could gain, and so many are analysed again in another layout. */
enum { RANKED_CLASSES = 40, ALWAYS_RANKED_CLASSES = 8, RESTUDIED_CLASSES = 12 };

struct job {
    const struct wg_class *class;
    struct wg_kernel_report *kernel;
    struct wg_analysis_options options;
    size_t rank;      /* Among the traced classes, from 1. */
    uint64_t layouts; /* To price. */
    struct wg_error *error;
};

struct pass {
    struct wg_report *report;
    void (*work)(const struct wg_report *report, const struct wg_recorded_kernel *recorded,
                 const struct job *job);
};

static int compare_times(const void *left, const void *right)
{
    const struct wg_class *a = ((const struct job *)left)->class;
    const struct wg_class *b = ((const struct job *)right)->class;
    return a->total_ns != b->total_ns ? WG_COMPARE(b->total_ns, a->total_ns) : WG_COMPARE(a, b);
}

static int compare_cubins(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct job *)left)->class->cubin;
    uintptr_t b = (uintptr_t)((const struct job *)right)->class->cubin;
    return a != b ? WG_COMPARE(a, b) : compare_times(left, right);
}

/* One for each class, in the order of the report's kernels. The caller frees them. */
static struct job *plan_jobs(struct wg_report *report, const struct wg_calibration *chosen)
{
    const struct wg_profile *profile = report->profile;
    struct job *jobs = wg_allocate(profile->class_count, sizeof *jobs);
    for (size_t i = 0; i < profile->class_count; i++)
        jobs[i].class = &profile->classes[i];
    qsort(jobs, profile->class_count, sizeof *jobs, compare_times);
    size_t traced = 0;
    for (size_t i = 0; i < profile->class_count; i++) {
        jobs[i].kernel = &report->kernels[i];
        jobs[i].rank = traced += jobs[i].class->traced;
        jobs[i].options = (struct wg_analysis_options){
            chosen ? chosen : profile->calibrations[jobs[i].class->device],
            traced <= RANKED_CLASSES, traced > ALWAYS_RANKED_CLASSES};
    }
    if (traced > RANKED_CLASSES)
        wg_notes_add(&report->notes, "Block shapes are ranked only for the %d costliest kernels.",
                     RANKED_CLASSES);
    return jobs;
}

static void run_job(const struct pass *pass, const struct wg_image *image, struct job *job)
{
    const struct wg_profile *profile = pass->report->profile;
    struct wg_recorded_kernel recorded;
    job->error = wg_recorded_kernel_load(profile, job->class - profile->classes, image, &recorded);
    if (job->error)
        return;
    pass->work(pass->report, &recorded, job);
    wg_recorded_kernel_clear(&recorded);
}

/* The jobs share one cubin, which is open only while they run. */
static void run_cubin(const struct pass *pass, struct job *jobs, size_t count)
{
    const struct wg_cubin *cubin = jobs[0].class->cubin;
    struct wg_image *image = NULL;
    struct wg_error *error = cubin ? wg_image_open(cubin->bytes, cubin->size, &image) : NULL;
#pragma omp taskloop grainsize(1)
    for (size_t i = 0; i < count; i++) {
        run_job(pass, image, &jobs[i]);
        if (error)
            wg_notes_add(&jobs[i].kernel->notes, "Its machine code was not read: %s.",
                         error->message);
    }
    wg_error_destroy(error);
    wg_image_close(image);
}

static struct wg_error *run_jobs(const struct pass *pass, struct job *jobs, size_t count)
{
    qsort(jobs, count, sizeof *jobs, compare_cubins);
#pragma omp parallel
#pragma omp single
    for (size_t first = 0, end; first < count; first = end) {
        end = first + 1;
        while (end < count && jobs[end].class->cubin == jobs[first].class->cubin)
            end++;
#pragma omp task firstprivate(first, end)
        run_cubin(pass, &jobs[first], end - first);
    }
    struct wg_error *error = NULL;
    for (size_t i = 0; i < count; i++) {
        if (error)
            wg_error_destroy(jobs[i].error);
        else
            error = jobs[i].error;
    }
    return error;
}

static void analyse(const struct wg_report *report, const struct wg_recorded_kernel *recorded,
                    const struct job *job)
{
    wg_analyse_kernel(report->profile, recorded, &job->options, job->kernel);
}

struct wg_error *wg_analyse_classes(struct wg_report *report, const struct wg_calibration *chosen)
{
    WG_AUTO_FREE struct job *jobs = plan_jobs(report, chosen);
    return run_jobs(&(struct pass){report, analyse}, jobs, report->kernel_count);
}

static void price_layouts(const struct wg_report *report, const struct wg_recorded_kernel *recorded,
                          const struct job *job)
{
    wg_add_layout_options(report, recorded, &job->options, job->layouts,
                          job->rank <= RESTUDIED_CLASSES, job->kernel);
}

/* `wanted` has the layouts for each of the report's kernels. */
static struct wg_error *run_layout_jobs(struct wg_report *report,
                                        const struct wg_calibration *chosen, const uint64_t *wanted)
{
    WG_AUTO_FREE struct job *jobs = plan_jobs(report, chosen);
    size_t count = 0;
    for (size_t i = 0; i < report->kernel_count; i++)
        if ((jobs[i].layouts = wanted[i]))
            jobs[count++] = jobs[i];
    return run_jobs(&(struct pass){report, price_layouts}, jobs, count);
}

struct wg_error *wg_price_layouts(struct wg_report *report, const struct wg_calibration *chosen)
{
    WG_AUTO_FREE uint64_t *wanted = wg_deciding_layouts(report);
    WG_TRY(run_layout_jobs(report, chosen, wanted));
    uint64_t promising = wg_promising_layouts(report);
    for (size_t i = 0; i < report->kernel_count; i++)
        wanted[i] = report->kernels[i].layouts & promising & ~wanted[i];
    return run_layout_jobs(report, chosen, wanted);
}

static void predict_trials(const struct wg_report *report,
                           const struct wg_recorded_kernel *recorded, const struct job *job)
{
    struct wg_kernel_analysis analysis;
    wg_kernel_analysis_init(report->profile, recorded, job->options.calibration,
                            &job->kernel->prediction, &analysis);
    wg_predict_trials(&analysis, job->kernel);
    wg_kernel_analysis_clear(&analysis);
}

struct wg_error *wg_price_trials(struct wg_report *report, const struct wg_calibration *chosen)
{
    WG_AUTO_FREE struct job *jobs = plan_jobs(report, chosen);
    size_t count = 0;
    for (size_t i = 0; i < report->kernel_count; i++)
        if (jobs[i].class->trial_count > 0 && jobs[i].kernel->is_predicted)
            jobs[count++] = jobs[i];
    return run_jobs(&(struct pass){report, predict_trials}, jobs, count);
}
