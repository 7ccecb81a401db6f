#include "record/trial_jobs.h"

#include <stdio.h>
#include <sys/param.h>

#include "analyzer/cubin/names.h"
#include "base/clock.h"
#include "base/memory.h"
#include "record/host_memory.h"

enum { MAX_RESTARTS = 8 };
static const double least_s = 0.3, usual_s = 1.5, usual_launches = 300;

void wg_proof_excuse(struct wg_class_proof *proof, const char *clause)
{
    struct wg_trial *trial = WG_APPEND(proof->trials, proof->trial_count);
    trial->result = WG_TRIAL_UNTRIED;
    snprintf(trial->reason, sizeof trial->reason, "%s", clause);
}

static double usual_cost_s(const struct wg_class_proof *proof)
{
    double launch_s = proof->plan->recorded->median_ns * 1e-9;
    return usual_s + (launch_s > 0 ? usual_launches * launch_s : 0);
}

/* Launches come in the program's order, so time is set aside for the costlier kernels that are
 * still to come. Of the rest, a kernel may take what is not needed for the cheaper ones, or half.
 */
static double allowance_s(const struct wg_trial_jobs *jobs, const struct wg_class_proof *proof)
{
    double left_s = jobs->left_s, for_cheaper_s = 0;
    for (const struct wg_class_proof *other = jobs->proofs;
         other < jobs->proofs + jobs->proof_count; other++) {
        if (other->is_awaited && other < proof)
            left_s -= MIN(usual_cost_s(other), jobs->left_s / 2);
        else if (other->is_awaited)
            for_cheaper_s += usual_cost_s(other);
    }
    return MAX(left_s - for_cheaper_s, MAX(left_s / 2, MIN(left_s, usual_s)));
}

/* Takes in the reports of one process, up to its end. */
static struct wg_job_report follow(struct wg_crew *crew, struct wg_class_proof *proof,
                                   const char *activity)
{
    struct wg_job_report report, began = {0};
    while ((report = wg_crew_await(crew, WG_ROLE_PROVE, activity)).event != WG_JOB_ENDED) {
        if (report.event == WG_JOB_TRIAL_ENDED)
            *WG_APPEND(proof->trials, proof->trial_count) = report.trial;
        began = report;
    }
    if (began.event == WG_JOB_TRIAL_BEGAN && report.is_last && !crew->setup->is_cancelled) {
        *WG_APPEND(proof->trials, proof->trial_count) = began.trial;
        report.may_resume = began.trial.edit.cures != 0;
    }
    return report;
}

static void prove(struct wg_trial_jobs *jobs, struct wg_crew *crew, struct wg_class_proof *proof,
                  struct wg_job *job, struct wg_attached files)
{
    WG_AUTO_FREE char *name = wg_demangle(proof->plan->recorded->name);
    WG_AUTO_FREE char *activity = wg_format("trying cures on %.36s (kernel %zu of %zu)", name,
                                            jobs->begun_count, jobs->proof_count);
    double deadline_s = wg_clock_s() + job->budget_s;
    struct wg_job_report end = {0};
    for (int start = 0; start <= MAX_RESTARTS && job->budget_s > 0; start++) {
        job->done_count = proof->trial_count;
        wg_crew_send(crew, WG_ROLE_PROVE, job, files);
        for (size_t i = 0; i < proof->trial_count; i++)
            wg_channel_send(crew->workers[WG_ROLE_PROVE].channel, &proof->trials[i],
                            sizeof *proof->trials, WG_NOTHING_ATTACHED);
        end = follow(crew, proof, activity);
        if (!end.may_resume && !(end.collided && start == 0))
            break;
        job->budget_s = deadline_s - wg_clock_s();
    }
    if (proof->trial_count == 0 && !crew->setup->is_cancelled)
        wg_proof_excuse(proof, end.reason[0] ? end.reason : WG_NO_BUDGET_CLAUSE);
}

static struct wg_class_proof *proof_of(struct wg_trial_jobs *jobs, uint32_t class_id)
{
    for (size_t i = 0; i < jobs->proof_count; i++)
        if (jobs->proofs[i].is_awaited && jobs->proofs[i].plan->recorded->id == class_id)
            return &jobs->proofs[i];
    return NULL;
}

static enum wg_replay_outcome handle(void *context, struct wg_crew *crew, uint32_t pid,
                                     struct wg_manifest *manifest, struct wg_attached files)
{
    (void)pid;
    struct wg_trial_jobs *jobs = context;
    WG_AUTO_FREE struct wg_job *job = wg_allocate(1, sizeof *job);
    for (uint32_t i = 0; i < manifest->step_count && !crew->setup->is_cancelled; i++) {
        struct wg_class_proof *proof =
            manifest->steps[i].is_wanted ? proof_of(jobs, manifest->steps[i].target) : NULL;
        if (!proof)
            continue;
        proof->is_awaited = false;
        jobs->begun_count++;
        double median_ns = proof->plan->recorded->median_ns, start_s = wg_clock_s();
        *job = (struct wg_job){.step = i,
                               .budget_s = allowance_s(jobs, proof),
                               .program_us = median_ns > 0 && proof->plan->recorded->least_blocks ==
                                                                  proof->plan->recorded->most_blocks
                                                 ? median_ns / 1e3
                                                 : (double)manifest->steps[i].duration_ns / 1e3,
                               .host_bytes = wg_host_memory_available("") / 2,
                               .plan = proof->plan->plan};
        snprintf(job->ptxas, sizeof job->ptxas, "%s", jobs->ptxas ? jobs->ptxas : "");
        if (job->budget_s < least_s)
            wg_proof_excuse(proof, WG_NO_BUDGET_CLAUSE);
        else
            prove(jobs, crew, proof, job, files);
        jobs->left_s -= wg_clock_s() - start_s;
    }
    return WG_REPLAY_TRUSTED;
}

struct wg_snapshot_handler wg_trial_jobs_handler(struct wg_trial_jobs *jobs)
{
    return (struct wg_snapshot_handler){1 << WG_ROLE_PROVE, handle, jobs};
}
