#include "record/tracing_jobs.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/cubin/names.h"
#include "base/memory.h"
#include "collector/spool/config.h"

struct wg_replayed_launch {
    uint64_t shape;
    uint32_t pid;
    double ns;
};

/* The ranks of a job mostly launch the same. */
static bool has_twin(const struct wg_tracing_jobs *jobs, uint32_t pid,
                     const struct wg_snapshot_step *step)
{
    const double share = 0.1, jitter_ns = 3000;
    for (size_t i = 0; i < jobs->replayed_count; i++) {
        const struct wg_replayed_launch *other = &jobs->replayed[i];
        if (other->shape == step->shape.key && other->pid != pid &&
            fabs(other->ns - (double)step->duration_ns) <= share * other->ns + jitter_ns)
            return true;
    }
    return false;
}

static const struct wg_snapshot_step *longest_wanted(const struct wg_tracing_jobs *jobs,
                                                     uint32_t pid, struct wg_manifest *manifest)
{
    const struct wg_snapshot_step *longest = NULL;
    for (size_t i = 0; i < manifest->step_count; i++) {
        struct wg_snapshot_step *step = &manifest->steps[i];
        step->is_wanted = step->is_wanted && step->shape.key && !has_twin(jobs, pid, step);
        if (step->is_wanted && (!longest || step->duration_ns > longest->duration_ns))
            longest = step;
    }
    return longest;
}

static bool needs_counting(const struct wg_manifest *manifest)
{
    for (size_t i = 0; i < manifest->step_count; i++)
        if (manifest->steps[i].is_wanted && !(manifest->steps[i].traits & WG_CODE_STRAIGHT))
            return true;
    return false;
}

/* The counts tell the tracer whether shared memory is worth tracing, and a kernel that is cut is
 * timed on the way. */
static bool may_run_together(const struct wg_manifest *manifest)
{
    for (size_t i = 0; i < manifest->step_count; i++)
        if (manifest->steps[i].is_wanted &&
            (manifest->steps[i].has_shared_memory || manifest->steps[i].blocks_to_run))
            return false;
    return manifest->head->has_room_for_both;
}

static struct wg_job_report run_alone(struct wg_crew *crew, enum wg_replay_role role,
                                      struct wg_job *job, struct wg_attached files,
                                      const char *activity)
{
    wg_crew_send(crew, role, job, files);
    return wg_crew_await(crew, role, activity);
}

/* A GPU may admit only one process, and then the other role's has to go. */
static struct wg_job_report run_with_retry(struct wg_crew *crew, enum wg_replay_role role,
                                           struct wg_job *job, struct wg_attached files,
                                           const char *activity)
{
    struct wg_job_report end = run_alone(crew, role, job, files, activity);
    if (end.was_shut_out)
        wg_crew_dismiss(crew, true);
    return end.collided || end.was_shut_out ? run_alone(crew, role, job, files, activity) : end;
}

static struct wg_job_report run_job(struct wg_tracing_jobs *jobs, struct wg_crew *crew,
                                    const struct wg_manifest *manifest, struct wg_attached files,
                                    const char *activity)
{
    WG_AUTO_FREE struct wg_job *job = wg_allocate(1, sizeof *job);
    bool is_counted = !jobs->gives_no_counts && needs_counting(manifest),
         are_together = may_run_together(manifest);
    struct wg_job_report counted = {0};
    if (is_counted && are_together)
        wg_crew_send(crew, WG_ROLE_COUNT, job, files);
    else if (is_counted)
        counted = run_with_retry(crew, WG_ROLE_COUNT, job, files, activity);
    struct wg_job_report end = run_with_retry(crew, WG_ROLE_TRACE, job, files, activity);
    if (is_counted && are_together)
        counted = wg_crew_await(crew, WG_ROLE_COUNT, activity);
    jobs->gives_no_counts |= counted.outcome == WG_REPLAY_HOPELESS && !counted.is_last;
    return end;
}

static void write_verdict(FILE *file, uint32_t ticket, const struct wg_job_report *end)
{
    static const char padding[WG_SPOOL_ALIGNMENT];
    struct wg_spool_verdict verdict = {ticket, end->trust};
    struct wg_spool_frame frame = {WG_RECORD_VERDICT, sizeof verdict + strlen(end->reason)};
    fwrite(&frame, sizeof frame, 1, file);
    fwrite(&verdict, sizeof verdict, 1, file);
    fputs(end->reason, file);
    fwrite(padding, 1, -frame.size % WG_SPOOL_ALIGNMENT, file);
}

static enum wg_replay_outcome handle(void *context, struct wg_crew *crew, uint32_t pid,
                                     struct wg_manifest *manifest, struct wg_attached files)
{
    struct wg_tracing_jobs *jobs = context;
    const struct wg_snapshot_step *longest = longest_wanted(jobs, pid, manifest);
    if (!longest)
        return WG_REPLAY_TRUSTED;
    WG_AUTO_FREE char *name = wg_demangle(wg_manifest_at(manifest, longest->name));
    WG_AUTO_FREE char *activity = wg_format("replaying %.48s", name);
    struct wg_job_report end = run_job(jobs, crew, manifest, files, activity);
    for (size_t i = 0; i < manifest->step_count; i++) {
        const struct wg_snapshot_step *step = &manifest->steps[i];
        if (step->is_wanted)
            write_verdict(jobs->verdicts, step->ticket, &end);
        if (step->is_wanted && end.outcome == WG_REPLAY_TRUSTED)
            *WG_APPEND(jobs->replayed, jobs->replayed_count) =
                (struct wg_replayed_launch){step->shape.key, pid, (double)step->duration_ns};
    }
    fflush(jobs->verdicts);
    return end.outcome;
}

struct wg_error *wg_tracing_jobs_open(struct wg_tracing_jobs *jobs, const char *spool_folder,
                                      struct wg_snapshot_handler *handler)
{
    WG_AUTO_FREE char *path = wg_format("%s/" WG_REPLAY_PREFIX "verdicts", spool_folder);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    *jobs = (struct wg_tracing_jobs){.verdicts = file >= 0 ? fdopen(file, "wb") : NULL};
    if (!jobs->verdicts)
        return wg_error_from_errno("cannot write in %s", spool_folder);
    struct wg_spool_header header = {WG_SPOOL_MAGIC, WG_SPOOL_VERSION, getpid(), .rank = -1};
    fwrite(&header, sizeof header, 1, jobs->verdicts);
    *handler = (struct wg_snapshot_handler){1 << WG_ROLE_COUNT | 1 << WG_ROLE_TRACE, handle, jobs};
    return NULL;
}

void wg_tracing_jobs_clear(struct wg_tracing_jobs *jobs)
{
    if (jobs->verdicts)
        fclose(jobs->verdicts);
    free(jobs->replayed);
    *jobs = (struct wg_tracing_jobs){0};
}
