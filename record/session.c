#include "record/session.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "microbench/gpu.h"
#include "record/import.h"
#include "record/input.h"
#include "record/pass.h"
#include "record/signals.h"

/* The second run is ended if it takes this much longer than tracing can explain. */
enum { SECOND_RUN_SLACK_S = 600, SECOND_RUN_FACTOR = 10 };

struct state {
    const struct wg_session *session;
    struct wg_pass_run first, second;
    struct wg_input *input; /* NULL unless both runs read stdin. */
    int nothing;            /* /dev/null. */
    struct wg_outcome *outcome;
};

static void say(const struct state *state, const char *text)
{
    if (!state->session->is_silent)
        fprintf(stderr, "warpgauge: %s\n", text);
}

char *wg_command_line(char *const *argv)
{
    char *line = NULL;
    size_t size;
    FILE *out = open_memstream(&line, &size);
    for (char *const *word = argv; out && *word; word++) {
        const char *quote = !**word || strpbrk(*word, " \t\n\"'\\$`*?[]{}()<>|&;#~!") ? "'" : "";
        fprintf(out, "%s%s", word == argv ? "" : " ", quote);
        for (const char *at = *word; *at; at++)
            *at == '\'' ? fputs("'\\''", out) : fputc(*at, out);
        fputs(quote, out);
    }
    if (out)
        fclose(out);
    return line;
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

static struct wg_error *run_first_pass(struct state *state)
{
    const struct wg_session *session = state->session;
    struct wg_collector_config *config = &state->first.config;
    config->filter = session->filter;
    config->times_only = session->passes == WG_TIMES_ONLY;
    config->will_kill = session->kills && session->filter.count > 0;
    struct wg_child child = {session->argv, .discards_output = session->is_detached,
                             .timeout_s = session->timeout_s};
    child.input = state->input ? wg_input_first(state->input) : plain_input(state);
    WG_TRY(wg_pass_execute(&state->first, NULL, child, state->outcome));
    WG_AUTO_FREE char *command = wg_command_line(session->argv);
    WG_AUTO_FREE char *ending = describe_first_ending(state->outcome);
    static const struct wg_filter no_filter;
    struct wg_import_options options = {
        .path = session->path,
        .overwrite = session->overwrite,
        .command = command,
        .source_folders = session->source_folders,
        .max_traced = session->max_traced ? session->max_traced : WG_DEFAULT_MAX_TRACED,
        .has_filter = memcmp(&session->filter, &no_filter, sizeof no_filter) != 0,
        .ending = ending,
        .explain_empty_run =
            session->is_silent || state->outcome->interruption ? NULL : check_for_gpu,
    };
    return wg_import_times(state->first.spool_folder, &options);
}

static char *describe_second_ending(const struct wg_outcome *first, const struct wg_outcome *second)
{
    if (second->interruption)
        return wg_format("The second run was interrupted.");
    if (second->ending == WG_ENDED_TIMEOUT)
        return wg_format("The second run took too long, and was ended.");
    if (second->ending == WG_ENDED_ITSELF && second->status != first->status)
        return wg_format("The second run ended with status %d, and the first with %d. For a "
                         "program that cannot repeat, use --pass cupti.",
                         second->status, first->status);
    return NULL;
}

static struct wg_error *trace(struct state *state, const struct wg_plan *plan)
{
    const struct wg_session *session = state->session;
    bool is_alone = session->passes == WG_TRACE_PASS_ONLY;
    struct wg_child child = {session->argv, .discards_output = !is_alone || session->is_detached};
    child.input = state->input ? wg_input_second(state->input) : plain_input(state);
    if (child.input < 0) {
        say(state, "stdin could not be kept, so the program is not run again");
        return NULL;
    }
    if (!is_alone) {
        say(state, "running the program again to trace its accesses; this output is discarded");
        child.timeout_s = SECOND_RUN_SLACK_S + SECOND_RUN_FACTOR * state->outcome->wall_s;
    }
    struct wg_outcome outcome;
    state->second.config.will_kill = session->kills && plan->target_count > 0;
    WG_TRY(wg_pass_execute(&state->second, plan, child, &outcome));
    if (is_alone)
        *state->outcome = outcome;
    state->outcome->interruption = outcome.interruption;
    WG_AUTO_FREE char *ending = describe_second_ending(state->outcome, &outcome);
    return wg_import_traces(state->second.spool_folder, session->path, plan, ending);
}

/* On its own, the pass runs even with nothing to trace: other ranks may need this one. */
static struct wg_error *run_second_pass(struct state *state)
{
    struct wg_plan plan;
    struct wg_error *error = wg_plan_read(state->session->path, &plan);
    if (!error && (plan.target_count > 0 || state->session->passes == WG_TRACE_PASS_ONLY))
        error = trace(state, &plan);
    wg_plan_clear(&plan);
    return error;
}

/* A program that somebody had to stop might never end by itself. */
static bool was_stopped(struct wg_outcome *outcome)
{
    if (!outcome->interruption)
        outcome->interruption = wg_signals_pending();
    int number = outcome->signal ? outcome->signal : outcome->status - WG_SIGNAL_STATUS;
    return outcome->interruption || outcome->ending == WG_ENDED_TIMEOUT || number == SIGKILL ||
           number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
}

static struct wg_error *run_both_passes(struct state *state)
{
    const struct wg_session *session = state->session;
    struct wg_error *no_tracing =
        wg_pass_prepare(WG_PASS_TRACE, session->spool_folder, &state->second);
    if (no_tracing) {
        WG_AUTO_FREE char *text = wg_format("only the first pass runs: %s", no_tracing->message);
        say(state, text);
        wg_error_destroy(no_tracing);
        return run_first_pass(state);
    }
    WG_AUTO_FREE char *copy_path = wg_format("%s/stdin", state->second.spool_folder);
    state->input = session->is_detached ? NULL : wg_input_create(copy_path);
    WG_TRY(run_first_pass(state));
    wg_pass_clear(&state->first);
    if (!was_stopped(state->outcome))
        return run_second_pass(state);
    say(state, "the program was stopped, so it is not run again; '--pass trace' adds the traces");
    return NULL;
}

static struct wg_error *run_passes(struct state *state)
{
    const struct wg_session *session = state->session;
    bool is_extension = session->passes == WG_TRACE_PASS_ONLY;
    if (is_extension && access(session->path, F_OK))
        return wg_error_from_errno(
            "--pass trace extends a profile of --pass cupti, but cannot read %s", session->path);
    WG_TRY(wg_writer_check_path(session->path, session->overwrite || is_extension));
    if (is_extension) {
        WG_TRY(wg_pass_prepare(WG_PASS_TRACE, session->spool_folder, &state->second));
        return run_second_pass(state);
    }
    WG_TRY(wg_pass_prepare(WG_PASS_CUPTI, session->spool_folder, &state->first));
    return session->passes == WG_BOTH_PASSES ? run_both_passes(state) : run_first_pass(state);
}

struct wg_error *wg_session_run(const struct wg_session *session, struct wg_outcome *outcome)
{
    *outcome = (struct wg_outcome){0};
    wg_signals_hold();
    struct state state = {session, .nothing = open("/dev/null", O_RDONLY | O_CLOEXEC), outcome};
    struct wg_error *error = run_passes(&state);
    wg_input_destroy(state.input);
    wg_pass_clear(&state.first);
    wg_pass_clear(&state.second);
    close(state.nothing);
    if (!outcome->interruption)
        outcome->interruption = wg_signals_pending();
    wg_signals_release();
    return error;
}
