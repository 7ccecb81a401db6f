#include <stdio.h>

#include "base/memory.h"
#include "base/rank.h"
#include "base/terminal.h"
#include "cli/command.h"
#include "cli/profile/calibrations.h"
#include "cli/profile/options.h"
#include "cli/proving.h"
#include "cli/report/short.h"
#include "db/calibration.h"
#include "db/profile.h"
#include "record/output_name.h"
#include "record/signals.h"

static void print_safely(const char *text)
{
    WG_AUTO_FREE char *safe = wg_terminal_text(text);
    fprintf(stderr, "warpgauge: %s\n", safe);
}

/* The short report has the notes, so they are printed here only in its place. */
static void print_summary(const char *path, const struct wg_profile *profile, bool with_notes)
{
    unsigned long long launches = 0;
    double total_ns = 0, traced_ns = 0;
    for (size_t i = 0; i < profile->class_count; i++) {
        const struct wg_class *class = &profile->classes[i];
        launches += class->launches;
        total_ns += class->total_ns;
        traced_ns += class->traced ? class->total_ns : 0;
    }
    for (size_t i = 0; with_notes && i < profile->notes.count; i++)
        print_safely(profile->notes.items[i]);
    WG_AUTO_FREE char *summary =
        wg_format("wrote %s%s: %llu launch%s, %.0f%% of GPU time traced", path,
                  profile->complete ? "" : " (incomplete)", launches, launches == 1 ? "" : "es",
                  total_ns > 0 ? 100 * traced_ns / total_ns : 0);
    print_safely(summary);
}

static struct wg_error *prove(const struct wg_profile_options *options, struct wg_outcome *outcome)
{
    const struct wg_session *session = &options->session;
    struct wg_proving proving = {
        .path = session->path,
        .kernel = "",
        .budget_s =
            options->proving_budget_s > 0 ? options->proving_budget_s : WG_DEFAULT_PROVING_S,
        .snapshot_limit_bytes = session->snapshot_limit_bytes,
        .kills = session->kills,
        .input = wg_input_again(session->input),
    };
    if (proving.input < 0)
        return wg_error_create("stdin could not be kept, so no cure was tried");
    print_safely("running the program again to try cures, with its output discarded");
    struct wg_error *error = wg_prove_file(proving, &outcome->interruption);
    outcome->is_cut_short = outcome->interruption != 0;
    return wg_error_wrap(error, "no cure was tried");
}

/* Calibrating comes after the run: only that shows which GPUs are used, and the profile is safe by
 * then. */
static struct wg_error *finish_profile(const struct wg_profile_options *options,
                                       struct wg_outcome *outcome)
{
    const char *path = options->session.path;
    struct wg_error *error =
        options->skips_calibration || outcome->is_calibrated
            ? NULL
            : wg_profile_add_calibrations(path, options->calibration_store, !outcome->interruption);
    bool reports = !options->is_quiet && !outcome->interruption && wg_job_size() == 1 && !error;
    WG_CLEANUP(wg_analysis_clear) struct wg_analysis analysis = {0};
    struct wg_error *unread = wg_analysis_open(&analysis, &path, 1, &(struct wg_card){0});
    if (!unread)
        print_summary(path, analysis.profile, !reports);
    if (error) {
        wg_error_destroy(unread);
        return wg_error_wrap(error, "the profile has no calibration");
    }
    WG_TRY(unread);
    if (options->proves && wg_outcome_was_stopped(outcome))
        print_safely("the program was stopped, so no cure was tried; 'warpgauge prove' does that");
    if (!options->proves || wg_outcome_was_stopped(outcome))
        return reports ? wg_analysis_print_short(&analysis, stderr) : NULL;
    WG_TRY(prove(options, outcome));
    return reports && !outcome->interruption ? wg_report_print_short(path, stderr) : NULL;
}

static int profile(void *context)
{
    struct wg_profile_options *options = context;
    WG_AUTO_FREE char *default_store = wg_calibration_default_path();
    if (!options->skips_calibration)
        options->session.calibration_store =
            options->calibration_store ? options->calibration_store : default_store;
    wg_signals_hold();
    options->session.input = options->proves ? wg_input_create() : NULL;
    wg_signals_release();
    struct wg_outcome outcome;
    struct wg_error *error = wg_session_run(&options->session, &outcome);
    if (!error)
        error = finish_profile(options, &outcome);
    wg_input_destroy(options->session.input);
    int own_status = wg_command_finish(error);
    if (outcome.status)
        return outcome.status;
    return outcome.is_cut_short ? WG_SIGNAL_STATUS + outcome.interruption : own_status;
}

static int run(int argc, char **argv)
{
    struct wg_profile_options options;
    struct wg_error *error = wg_profile_options_parse(argc, argv, &options);
    if (error)
        return wg_command_refuse(argv[0], error);
    if (options.wants_help) {
        fputs(wg_profile_help, stdout);
        return WG_EXIT_SUCCESS;
    }
    bool is_rank = wg_job_size() > 1;
    WG_AUTO_FREE char *path = NULL;
    WG_AUTO_FREE char *usual = is_rank ? wg_format("warpgauge-rank%d-%%i.wgp", wg_job_rank())
                                       : wg_format("warpgauge-%%i.wgp");
    error = wg_expand_output_name(options.output ? options.output : usual, &path);
    if (error)
        return wg_command_refuse(argv[0], error);
    options.session.path = path;
    return wg_run_guarded(profile, &options);
}

const struct wg_command wg_command_profile = {
    "profile", "Record the kernels of a program and their memory accesses", 1, run};
