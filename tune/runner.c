#include "tune/runner.h"

#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "db/profile.h"
#include "record/session.h"
#include "tune/output_capture.h"

/* Counting instructions slows some launches down. */
enum { PROFILE_SLACK_S = 300, PROFILE_FACTOR = 10 };

struct run {
    struct wg_outcome outcome;
    struct wg_error *error;
    char *last_words; /* On stderr. */
};

static void run_clear(struct run *run)
{
    wg_error_destroy(run->error);
    free(run->last_words);
}

static struct wg_error *execute(struct wg_runner *runner, size_t configuration,
                                struct wg_session session, struct run *run)
{
    struct wg_output_capture capture;
    WG_TRY(wg_output_capture_begin(&capture));
    char **command = wg_domain_command(runner->domain, configuration, runner->command);
    session.argv = command;
    session.filter = *runner->filter;
    session.overwrite = session.is_silent = true;
    run->error = wg_session_run(&session, &run->outcome);
    wg_domain_free_command(command);
    run->last_words = wg_output_capture_end(&capture);
    runner->interruption = run->outcome.interruption;
    return runner->interruption ? wg_error_create("interrupted") : NULL;
}

/* NULL for a success. */
static char *describe_failure(const struct run *run)
{
    const struct wg_outcome *outcome = &run->outcome;
    const char *colon = *run->last_words ? ": " : "";
    if (outcome->ending == WG_ENDED_TIMEOUT)
        return wg_format("ran out of time after %.0f s", outcome->wall_s);
    if (outcome->signal)
        return wg_format("died of signal %d (%s)%s%s", outcome->signal, strsignal(outcome->signal),
                         colon, run->last_words);
    if (outcome->status)
        return wg_format("exited with status %d%s%s", outcome->status, colon, run->last_words);
    return run->error ? wg_format("%s", run->error->message) : NULL;
}

/* A sum that lacks launches would win unfairly. */
static struct wg_error *read_time(const char *path, struct wg_tune_trial *trial)
{
    struct wg_profile *profile;
    WG_TRY(wg_profile_open(&path, 1, &profile));
    double total_ns = 0;
    bool is_whole = profile->complete;
    for (size_t i = 0; i < profile->class_count; i++) {
        total_ns += profile->classes[i].total_ns;
        trial->launches += profile->classes[i].launches;
        is_whole &= profile->classes[i].total_ns > 0;
    }
    if (is_whole && total_ns > 0)
        trial->gpu_us = total_ns / 1e3;
    else
        trial->failure =
            wg_format("not every launch was timed%s%s", profile->notes.count ? ". " : "",
                      profile->notes.count ? profile->notes.items[0] : "");
    wg_profile_close(profile);
    return NULL;
}

static struct wg_error *time_into(const char *path, struct wg_runner *runner, double timeout_s,
                                  struct wg_tune_trial *trial)
{
    WG_CLEANUP(run_clear) struct run run = {0};
    struct wg_session session = {.path = path, .passes = WG_TIMES_ONLY, .timeout_s = timeout_s};
    WG_TRY(execute(runner, trial->configuration, session, &run));
    trial->wall_s = run.outcome.wall_s;
    bool is_one_program = !strchr(runner->command[0], '{');
    if (run.error && trial->wall_s == 0 && is_one_program)
        return wg_error_create("%s", run.error->message);
    trial->failure = describe_failure(&run);
    return trial->failure ? NULL : read_time(path, trial);
}

struct wg_error *wg_runner_time(struct wg_runner *runner, double timeout_s,
                                struct wg_tune_trial *trial)
{
    WG_AUTO_FREE char *path = wg_format("%s.trial.wgp", runner->stem);
    struct wg_error *error = time_into(path, runner, timeout_s, trial);
    unlink(path);
    return error;
}

struct wg_error *wg_runner_profile(struct wg_runner *runner, const struct wg_tune_trial *trial,
                                   const char *path)
{
    WG_CLEANUP(run_clear) struct run run = {0};
    struct wg_session session = {.path = path,
                                 .timeout_s = PROFILE_SLACK_S + PROFILE_FACTOR * trial->wall_s};
    WG_TRY(execute(runner, trial->configuration, session, &run));
    WG_AUTO_FREE char *failure = describe_failure(&run);
    return failure ? wg_error_create("%s", failure) : NULL;
}
