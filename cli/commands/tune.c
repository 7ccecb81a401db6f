#include "analyzer/quantity.h"
#include "base/memory.h"
#include "base/terminal.h"
#include "cli/command.h"
#include "cli/profile/calibrations.h"
#include "cli/report/analysis.h"
#include "cli/report/output.h"
#include "cli/tune/options.h"
#include "record/session.h"
#include "record/signals.h"
#include "tune/journal.h"
#include "tune/result.h"
#include "tune/runner.h"

struct tuner {
    const struct wg_tune_options *options;
    struct wg_runner runner;
    struct wg_journal *journal;
    struct wg_tune_trials trials;
    struct wg_explanation explanation;
};

static void tuner_clear(struct tuner *tuner)
{
    wg_journal_close(tuner->journal);
    wg_tune_trials_clear(&tuner->trials);
    wg_notes_clear(&tuner->explanation.sentences);
}

WG_PRINTF(2) static void show(const struct tuner *tuner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *text = wg_vformat(format, arguments);
    va_end(arguments);
    WG_AUTO_FREE char *safe = wg_terminal_text(text);
    if (!tuner->options->is_quiet)
        fprintf(stderr, "%s\n", safe);
}

static struct wg_error *run_trial(void *context, double timeout_s, struct wg_tune_trial *trial)
{
    struct tuner *tuner = context;
    const struct wg_tune_options *options = tuner->options;
    WG_TRY(wg_runner_time(&tuner->runner, timeout_s, trial));
    const struct wg_tune_trial *best = wg_tune_trials_best(&tuner->trials);
    bool is_best = !trial->failure && (!best || trial->gpu_us < best->gpu_us);
    WG_AUTO_FREE char *name = wg_domain_describe(&options->domain, trial->configuration);
    show(tuner, "%3zu/%zu %9s %c %s%s%s", tuner->trials.count + 1, options->tuning.runs,
         trial->failure ? "failed" : wg_quantity_time(trial->gpu_us).text, is_best ? '*' : ' ',
         name, trial->failure ? ": " : "", trial->failure ? trial->failure : "");
    return wg_journal_append(tuner->journal, trial);
}

static struct wg_error *analyse(const struct tuner *tuner, const char *path,
                                struct wg_analysis *analysis)
{
    WG_TRY(wg_profile_add_calibrations(path, tuner->options->calibration_store, true));
    WG_TRY(wg_analysis_open(analysis, &path, 1, &(struct wg_card){0}));
    return wg_analysis_run(analysis, NULL);
}

static struct wg_error *explain(struct tuner *tuner)
{
    const struct wg_tune_trial *baseline = wg_tune_trials_baseline(&tuner->trials);
    const struct wg_tune_trial *winner = wg_tune_trials_best(&tuner->trials);
    if (baseline == winner || tuner->options->skips_explanation)
        return NULL;
    WG_AUTO_FREE char *before_path = wg_format("%s.baseline.wgp", tuner->runner.stem);
    WG_AUTO_FREE char *after_path = wg_format("%s.best.wgp", tuner->runner.stem);
    show(tuner, "Profiling the baseline into %s", before_path);
    WG_TRY(wg_runner_profile(&tuner->runner, baseline, before_path));
    show(tuner, "Profiling the winner into %s", after_path);
    WG_TRY(wg_runner_profile(&tuner->runner, winner, after_path));
    WG_CLEANUP(wg_analysis_clear) struct wg_analysis before = {0};
    WG_CLEANUP(wg_analysis_clear) struct wg_analysis after = {0};
    WG_TRY(analyse(tuner, before_path, &before));
    WG_TRY(analyse(tuner, after_path, &after));
    tuner->explanation = wg_explain(before.report, after.report);
    return NULL;
}

/* The measurements stand without an explanation. */
static struct wg_error *conclude(struct tuner *tuner, bool is_complete)
{
    const struct wg_tune_options *options = tuner->options;
    struct wg_error *unexplained = is_complete ? explain(tuner) : NULL;
    if (unexplained)
        wg_notes_add(&tuner->explanation.sentences, "The model was not asked: %s.",
                     unexplained->message);
    wg_error_destroy(unexplained);
    struct wg_tune_result result = {&options->domain, options->command, &tuner->trials, is_complete,
                                    &tuner->explanation};
    show(tuner, "%s", "");
    if (options->wants_json)
        wg_tune_result_write_json(&result, stdout);
    else
        wg_tune_result_write_text(&result, wg_output_wants_colour(stdout), stdout);
    return fflush(stdout) ? wg_error_from_errno("cannot write the result") : NULL;
}

static struct wg_error *search(struct tuner *tuner)
{
    struct wg_tuning tuning = tuner->options->tuning;
    tuning.run = run_trial;
    tuning.context = tuner;
    if (tuner->trials.count)
        show(tuner, "Resuming after %zu run%s in %s", tuner->trials.count,
             wg_plural(tuner->trials.count), tuner->runner.stem);
    else if (tuner->options->resumes)
        show(tuner, "Nothing to resume in %s, so starting afresh", tuner->runner.stem);
    wg_signals_hold();
    struct wg_error *error = wg_tuning_run(&tuning, &tuner->trials);
    wg_signals_release();
    if (error && tuner->trials.count) {
        struct wg_error *cause = error;
        error = wg_error_create("%s; --resume goes on from the runs in %s", cause->message,
                                tuner->runner.stem);
        wg_error_destroy(cause);
    }
    if (error || wg_tune_trials_best(&tuner->trials))
        return error;
    return wg_error_create("every run failed; the first: %s", tuner->trials.items[0].failure);
}

static int tune(void *context)
{
    const struct wg_tune_options *options = context;
    struct wg_tune_target target = {&options->domain, options->command,
                                    *options->filter.kernel ? options->filter.kernel : NULL};
    WG_AUTO_FREE char *usual_path = wg_journal_default_path(&target);
    const char *path = options->journal ? options->journal : usual_path;
    enum wg_journal_mode mode = options->resumes                           ? WG_JOURNAL_RESUME
                                : options->overwrites || !options->journal ? WG_JOURNAL_REPLACE
                                                                           : WG_JOURNAL_CREATE;
    WG_CLEANUP(tuner_clear)
    struct tuner tuner = {
        options, .runner = {&options->domain, options->command, &options->filter, .stem = path}};
    struct wg_error *error = wg_journal_open(path, mode, &target, &tuner.trials, &tuner.journal);
    if (error)
        return wg_command_finish(error);
    error = search(&tuner);
    int status = WG_EXIT_SUCCESS;
    if (wg_tune_trials_best(&tuner.trials))
        status = wg_command_finish(conclude(&tuner, !error));
    status |= wg_command_finish(error);
    return tuner.runner.interruption ? WG_SIGNAL_STATUS + tuner.runner.interruption : status;
}

static int run(int argc, char **argv)
{
    struct wg_tune_options options;
    struct wg_error *error = wg_tune_options_parse(argc, argv, &options);
    int status = WG_EXIT_SUCCESS;
    if (error)
        status = wg_command_refuse(argv[0], error);
    else if (options.wants_help)
        fputs(wg_tune_help, stdout);
    else
        status = wg_run_guarded(tune, &options);
    wg_domain_clear(&options.domain);
    return status;
}

const struct wg_command wg_command_tune = {
    "tune", "Find the fastest parameters of a program, and say why they win", 5, run};
