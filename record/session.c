#include "record/session.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/terminal.h"
#include "microbench/gpu.h"
#include "record/import.h"
#include "record/pass.h"
#include "record/signals.h"
#include "record/tracing_jobs.h"

/* The second run is ended if it takes this much longer than tracing can explain. */
enum { SECOND_RUN_SLACK_S = 600, SECOND_RUN_FACTOR = 10 };
static const double tolerated_shortfall = 0.1; /* Of the GPU's time. */

struct state {
    const struct wg_session *session;
    struct wg_pass_run first, second;
    struct wg_tracing_jobs jobs;
    struct wg_input *input; /* NULL unless two runs may read stdin. */
    int nothing;            /* /dev/null. */
    struct wg_outcome *outcome;
    struct wg_shortfall shortfall;
};

WG_PRINTF(2) static void say(const struct state *state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *text = wg_vformat(format, arguments), *safe = wg_terminal_text(text);
    va_end(arguments);
    if (!state->session->is_silent)
        fprintf(stderr, "warpgauge: %s\n", safe);
}

/* For a run that shares stdin with no other. */
static int plain_input(const struct state *state)
{
    return state->session->is_detached ? state->nothing : STDIN_FILENO;
}

static char *describe_first_ending(const struct wg_outcome *outcome)
{
    if (outcome->ending == WG_ENDED_TIMEOUT)
        return wg_format("The program ran out of time, so its last launches may be missing.");
    if (outcome->signal)
        return wg_format("The program died of signal %d (%s), so its last launches may be missing.",
                         outcome->signal, strsignal(outcome->signal));
    return NULL;
}

/* A missing GPU looks like a program without kernels, and is the likelier cause. */
static struct wg_error *check_for_gpu(void)
{
    int count;
    return wg_gpu_count(&count);
}

static struct wg_error *import_first_pass(struct state *state, const struct wg_program *program)
{
    const struct wg_session *session = state->session;
    WG_AUTO_FREE char *command = wg_command_line(session->argv);
    WG_AUTO_FREE char *ending = describe_first_ending(state->outcome);
    static const struct wg_filter no_filter;
    struct wg_import_options options = {
        .path = session->path,
        .overwrite = session->overwrite,
        .command = command,
        .program = program,
        .source_folders = session->source_folders,
        .calibration_store = session->calibration_store,
        .max_traced = state->first.config.max_traced,
        .filter = memcmp(&session->filter, &no_filter, sizeof no_filter) ? &session->filter : NULL,
        .has_replayed = state->first.config.examination == WG_EXAMINE_REPLAY,
        .ending = ending,
        .explain_empty_run =
            session->is_silent || state->outcome->interruption ? NULL : check_for_gpu,
    };
    return wg_import_times(state->first.spool_folder, &options, &state->shortfall);
}

static struct wg_error *run_first_pass(struct state *state, enum wg_examination examination)
{
    const struct wg_session *session = state->session;
    struct wg_collector_config *config = &state->first.config;
    config->filter = session->filter;
    config->examination = examination;
    config->will_kill = session->kills && session->filter.count > 0;
    config->max_traced = session->max_traced ? session->max_traced : WG_DEFAULT_MAX_TRACED;
    config->budget_ms = (uint32_t)(session->replay_budget_s * 1e3);
    struct wg_child child = {session->argv, .discards_output = session->is_detached,
                             .timeout_s = session->timeout_s};
    child.input = state->input ? wg_input_first(state->input) : plain_input(state);
    struct wg_program program = wg_program_describe(session->argv, NULL);
    struct wg_error *error = wg_pass_execute(&state->first, child, state->outcome);
    error = error ? error : import_first_pass(state, &program);
    wg_program_forget(&program);
    return error;
}

static char *describe_second_ending(const struct wg_outcome *first, const struct wg_outcome *second)
{
    if (second->interruption)
        return wg_format("The second run was interrupted.");
    if (second->ending == WG_ENDED_TIMEOUT)
        return wg_format("The second run took too long, and was ended.");
    if (second->ending == WG_ENDED_ITSELF && second->status != first->status)
        return wg_format("The second run ended with status %d, and the first with %d. For a "
                         "program that cannot repeat, use --once.",
                         second->status, first->status);
    return NULL;
}

static struct wg_error *trace(struct state *state, const struct wg_plan *plan)
{
    const struct wg_session *session = state->session;
    bool is_alone = session->passes == WG_TRACE_PASS_ONLY;
    struct wg_child child = {session->argv, .discards_output = !is_alone || session->is_detached};
    child.input = state->input && !is_alone ? wg_input_again(state->input) : plain_input(state);
    if (child.input < 0) {
        say(state, "stdin could not be kept, so the program is not run again");
        return NULL;
    }
    if (!is_alone) {
        say(state,
            "running the program again to trace %.0f%% of its GPU time, with its output discarded "
            "(--once forbids this). %s",
            100 * state->shortfall.share, state->shortfall.reason);
        child.timeout_s = SECOND_RUN_SLACK_S + SECOND_RUN_FACTOR * state->outcome->wall_s;
    }
    state->second.config.will_kill = session->kills && plan->target_count > 0;
    for (size_t i = 0; i < plan->class_count; i++)
        if (wg_plan_awaits_trace(&plan->classes[i]))
            wg_pass_add_target(&state->second, &plan->classes[i]);
    struct wg_outcome outcome;
    WG_TRY(wg_pass_execute(&state->second, child, &outcome));
    if (is_alone)
        *state->outcome = outcome;
    state->outcome->interruption = outcome.interruption;
    state->outcome->is_cut_short = outcome.interruption && !is_alone;
    WG_AUTO_FREE char *ending = describe_second_ending(state->outcome, &outcome);
    return wg_import_traces(state->second.spool_folder, session->path, plan,
                            (struct wg_second_ending){ending, outcome.interruption != 0});
}

/* On its own, the pass runs even with nothing to trace: other ranks may need this one. */
static struct wg_error *run_second_pass(struct state *state)
{
    struct wg_plan plan;
    WG_TRY(wg_pass_prepare(WG_PASS_TRACE, state->session->spool_folder, &state->second));
    struct wg_error *error = wg_plan_read(state->session->path, &plan);
    if (!error)
        error = trace(state, &plan);
    wg_plan_clear(&plan);
    return error;
}

bool wg_outcome_was_stopped(const struct wg_outcome *outcome)
{
    int number = outcome->signal ? outcome->signal : outcome->status - WG_SIGNAL_STATUS;
    return outcome->interruption || outcome->ending == WG_ENDED_TIMEOUT || number == SIGKILL ||
           number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
}

static struct wg_error *make_up_for_shortfall(struct state *state)
{
    const struct wg_shortfall *shortfall = &state->shortfall;
    if (!state->outcome->interruption)
        state->outcome->interruption = wg_signals_pending();
    if (shortfall->share <= tolerated_shortfall)
        return NULL;
    if (state->session->passes == WG_PASSES_AS_NEEDED && !wg_outcome_was_stopped(state->outcome))
        return run_second_pass(state);
    say(state, "%.0f%% of the GPU time has no trace; '--pass trace' adds it in a second run. %s",
        100 * shortfall->share, shortfall->reason);
    return NULL;
}

static struct wg_error *run_with_replays(struct state *state)
{
    const struct wg_session *session = state->session;
    struct wg_error *no_tracing = wg_pass_prepare_replay(&state->first, true);
    if (no_tracing) {
        say(state, "only the first pass runs: %s", no_tracing->message);
        wg_error_destroy(no_tracing);
        return run_first_pass(state, WG_EXAMINE_COUNT);
    }
    struct wg_broker_options *replay = &state->first.replay;
    replay->store_limit_bytes = session->snapshot_limit_bytes;
    replay->is_silent = session->is_silent;
    WG_TRY(wg_tracing_jobs_open(&state->jobs, state->first.spool_folder, &replay->handler));
    if (!state->input && !session->is_detached && session->passes == WG_PASSES_AS_NEEDED)
        state->input = wg_input_create();
    WG_TRY(run_first_pass(state, WG_EXAMINE_REPLAY));
    wg_pass_clear(&state->first);
    return make_up_for_shortfall(state);
}

static struct wg_error *run_passes(struct state *state)
{
    const struct wg_session *session = state->session;
    bool is_extension = session->passes == WG_TRACE_PASS_ONLY;
    if (is_extension && access(session->path, F_OK))
        return wg_error_from_errno(
            "--pass trace extends a profile of --pass cupti, but cannot read %s", session->path);
    WG_TRY(wg_writer_check_path(session->path, session->overwrite || is_extension));
    if (is_extension)
        return run_second_pass(state);
    WG_TRY(wg_pass_prepare(WG_PASS_CUPTI, session->spool_folder, &state->first));
    if (session->passes == WG_CUPTI_PASS_ONLY || session->passes == WG_TIMES_ONLY)
        return run_first_pass(state, session->passes == WG_TIMES_ONLY ? WG_EXAMINE_NOTHING
                                                                      : WG_EXAMINE_COUNT);
    return run_with_replays(state);
}

struct wg_error *wg_session_run(const struct wg_session *session, struct wg_outcome *outcome)
{
    *outcome = (struct wg_outcome){0};
    wg_signals_hold();
    struct state state = {session, .input = session->input,
                          .nothing = open("/dev/null", O_RDONLY | O_CLOEXEC), outcome};
    struct wg_error *error = run_passes(&state);
    outcome->is_calibrated = state.shortfall.is_calibrated;
    if (state.input != session->input)
        wg_input_destroy(state.input);
    wg_pass_clear(&state.first);
    wg_pass_clear(&state.second);
    wg_tracing_jobs_clear(&state.jobs);
    close(state.nothing);
    if (!outcome->interruption)
        outcome->interruption = wg_signals_pending();
    wg_signals_release();
    return error;
}
