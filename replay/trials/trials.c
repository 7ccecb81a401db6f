/* The rounds of trials: builds and compiles each round's candidates, runs them, and reports. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "replay/trials/search.h"
#include "replay/trials/session.h"

static const char out_of_time[] = "the time budget ran out";

struct rounds {
    struct wg_trial_session *session;
    struct wg_search search;
    uint64_t *seen; /* What has been launched, by code, geometry and layouts. */
    size_t seen_count;
    uint32_t tried;                  /* The cures that have had a trial. */
    bool needs_its_block;            /* With no PTX, another block has given a wrong result. */
    char *obstacles[WG_TRIAL_CURES]; /* The first reason why a candidate of each had none. */
};

void wg_trial_explain(struct wg_trial *trial, enum wg_trial_result result, const char *reason)
{
    trial->result = result;
    trial->baseline_us = trial->us = trial->noise_us = 0;
    snprintf(trial->reason, sizeof trial->reason, "%s", reason);
}

static struct wg_trial untried(uint64_t key, uint32_t cures, const char *reason)
{
    struct wg_trial trial = {.key = key, .edit.cures = cures};
    wg_trial_explain(&trial, WG_TRIAL_UNTRIED, reason);
    return trial;
}

const struct wg_trial *wg_session_done(const struct wg_trial_session *session, uint64_t key)
{
    for (size_t i = 0; i < session->request->done_count; i++)
        if (session->request->done[i].key == key)
            return &session->request->done[i];
    return NULL;
}

void wg_session_announce(struct wg_trial_session *session, uint64_t key, uint32_t cures,
                         const char *reason)
{
    session->if_lost = untried(key, cures, reason);
    session->request->starting(&session->if_lost, session->request->context);
}

static void report(const struct wg_trial_session *session, const struct wg_trial *trial)
{
    if (!wg_session_done(session, trial->key))
        session->request->finished(trial, session->request->context);
}

/* A layout's obstacle is an outcome of its own. For the others, one for each cure is enough. */
static void note_obstacle(struct rounds *rounds, struct wg_trial *trial, const char *reason)
{
    uint32_t cures = trial->edit.cures;
    WG_AUTO_FREE char *kept = wg_format("%s", reason);
    wg_trial_explain(trial, WG_TRIAL_UNTRIED, kept);
    if (!(cures & ~WG_TRIAL_LAYOUT_BITS))
        report(rounds->session, trial);
    else if (__builtin_popcount(cures) == 1 && !rounds->obstacles[__builtin_ctz(cures)])
        rounds->obstacles[__builtin_ctz(cures)] = wg_format("%s", kept);
}

static bool is_new(struct rounds *rounds, uint64_t code, const uint32_t grid[3],
                   const uint32_t block[3], uint32_t layouts)
{
    uint64_t key = wg_hash(wg_hash(code, grid, 3 * sizeof *grid), block, 3 * sizeof *block);
    key = wg_hash(key, &layouts, sizeof layouts);
    for (size_t i = 0; i < rounds->seen_count; i++)
        if (rounds->seen[i] == key)
            return false;
    *WG_APPEND(rounds->seen, rounds->seen_count) = key;
    return true;
}

static bool has_time(const struct wg_trial_session *session)
{
    return session->baseline_us && wg_clock_s() + 3 * session->check_s < session->deadline_s;
}

static struct wg_error *run_entry(struct rounds *rounds, struct wg_search_entry *entry,
                                  const struct wg_candidate *candidate,
                                  const struct wg_compilation *job)
{
    struct wg_trial_session *session = rounds->session;
    struct wg_trial trial = {.key = wg_recipe_key(&entry->recipe), .edit = candidate->edit};
    const struct wg_trial *done = wg_session_done(session, trial.key);
    const struct wg_cubin_image *cubin = job->cubin.bytes ? &job->cubin : NULL;
    uint64_t code = cubin ? wg_code_hash(cubin->bytes, cubin->size, session->launch->name)
                          : session->original_code;
    bool repeats = !job->error &&
                   !is_new(rounds, code, trial.edit.grid, trial.edit.block, entry->recipe.layouts);
    bool reshapes = entry->recipe.cures & WG_TRIAL_BIT(WG_TRIAL_BLOCK_SHAPE);
    struct wg_error *error = NULL;
    if (done)
        trial = *done;
    else if (job->error && !job->text)
        wg_trial_explain(&trial, WG_TRIAL_UNTRIED, job->error->message);
    else if (repeats)
        wg_trial_explain(&trial, WG_TRIAL_UNTRIED, "it compiles to the same code");
    else if (rounds->needs_its_block && reshapes)
        wg_trial_explain(&trial, WG_TRIAL_UNTRIED, "the code depends on its block's shape");
    else if (!has_time(session))
        wg_trial_explain(&trial, WG_TRIAL_UNTRIED, out_of_time);
    else if (job->error)
        wg_trial_explain(&trial, WG_TRIAL_FAILED, job->error->message);
    else
        error = wg_try_candidate(session, candidate, cubin, &trial);
    entry->ran = trial.result != WG_TRIAL_UNTRIED;
    entry->ratio = wg_trial_accepted(&trial) ? trial.us / trial.baseline_us : INFINITY;
    rounds->needs_its_block |=
        !session->target->code && reshapes && entry->ran && !wg_trial_accepted(&trial);
    rounds->tried |= entry->ran ? trial.edit.cures : 0;
    if (entry->ran)
        report(session, &trial);
    else
        note_obstacle(rounds, &trial, trial.reason);
    return error;
}

/* Only what the launch needs is kept of a candidate, since the code of a round can be large. */
static void prepare(struct wg_trial_session *session, const struct wg_recipe *recipe,
                    struct wg_candidate *candidate, struct wg_compilation *job)
{
    job->error = wg_candidate_build(session->target, recipe, candidate);
    /* Launches just after a large allocation run slowly, so this comes before the compiling. */
    if (!job->error)
        job->error = wg_moves_reserve(session, candidate);
    if (!job->error)
        job->text = wg_candidate_module(candidate);
    wg_candidate_clear(candidate);
}

static struct wg_error *run_round(struct rounds *rounds, struct wg_search_entry *entries,
                                  size_t count)
{
    WG_AUTO_FREE struct wg_candidate *candidates = wg_allocate(count, sizeof *candidates);
    WG_AUTO_FREE struct wg_compilation *jobs = wg_allocate(count, sizeof *jobs);
    for (size_t i = 0; i < count; i++)
        prepare(rounds->session, &entries[i].recipe, &candidates[i], &jobs[i]);
    wg_compile_all(rounds->session, jobs, count);
    struct wg_error *error = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!error)
            error = run_entry(rounds, &entries[i], &candidates[i], &jobs[i]);
        wg_compilation_clear(&jobs[i]);
    }
    return error;
}

static void report_untried_cures(const struct rounds *rounds)
{
    for (enum wg_trial_cure cure = 0; cure < WG_TRIAL_CURES; cure++) {
        const struct wg_error *refusal = rounds->search.refusals[cure];
        const char *reason = refusal ? refusal->message : rounds->obstacles[cure];
        if (!reason || rounds->tried & WG_TRIAL_BIT(cure))
            continue;
        struct wg_trial trial = untried(WG_KEY_FIRST_CURE + cure, WG_TRIAL_BIT(cure), reason);
        report(rounds->session, &trial);
    }
}

static struct wg_error *run_rounds(struct wg_trial_session *session)
{
    const struct wg_trial_launch *launch = session->launch;
    struct rounds rounds = {.session = session, .search.target = session->target};
    is_new(&rounds, session->original_code, launch->grid, launch->block, 0);
    is_new(&rounds, session->recompiled_code, launch->grid, launch->block, 0);
    struct wg_error *error = NULL;
    do {
        size_t first = wg_search_next(&rounds.search);
        if (first == rounds.search.count)
            break;
        error = run_round(&rounds, rounds.search.entries + first, rounds.search.count - first);
    } while (!error && has_time(session));
    if (!error)
        report_untried_cures(&rounds);
    for (size_t i = 0; i < WG_TRIAL_CURES; i++)
        free(rounds.obstacles[i]);
    free(rounds.seen);
    wg_search_clear(&rounds.search);
    return error;
}

bool wg_run_trials(const struct wg_trial_launch *launch, const struct wg_trial_request *request)
{
    WG_AUTO_FREE struct wg_trial_session *session = wg_allocate(1, sizeof *session);
    session->launch = launch;
    session->request = request;
    session->memory.bench = session->moved.bench = &session->bench;
    session->deadline_s = wg_clock_s() + request->seconds;
    if (wg_session_done(session, WG_KEY_ORIGINAL))
        return true;
    session->if_lost = untried(WG_KEY_ORIGINAL, 0, "the GPU did not respond");
    struct wg_error *error = NULL;
    if (request->seconds > 6e-6 * launch->program_us) /* For the original, and one trial. */
        error = wg_session_open(session);
    if (!error && !has_time(session))
        error = wg_error_create("%s", out_of_time);
    bool opened = !error;
    if (opened) {
        request->starting(NULL, request->context);
        error = run_rounds(session);
    }
    if (error && !session->bench.lost) {
        session->if_lost = untried(WG_KEY_ORIGINAL, 0, error->message);
        report(session, &session->if_lost);
    } else if (error && !opened) {
        report(session, &session->if_lost);
    }
    request->starting(NULL, request->context);
    wg_error_destroy(error);
    wg_session_close(session);
    return !session->bench.lost;
}
