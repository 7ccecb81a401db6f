#include "record/proving.h"

#include <unistd.h>

#include "analyzer/cubin/names.h"
#include "base/memory.h"
#include "base/near_names.h"
#include "collector/cupti/name_match.h"
#include "collector/spool/excuses.h"
#include "db/trials.h"
#include "record/pass.h"
#include "record/program.h"
#include "record/signals.h"
#include "record/toolkit.h"
#include "record/trial_jobs.h"

static const double least_kernel_s = 0.5;

struct state {
    const struct wg_proving *proving;
    struct wg_plan targets;
    struct wg_class_plan *plans;
    size_t plan_count;
    struct wg_trial_jobs jobs;
    struct wg_pass_run run;
    char *ptxas;
};

static struct wg_error *check_program(const struct wg_proving *proving)
{
    const struct wg_program *recorded = &proving->profile->program;
    if (!proving->argv && !recorded->argv)
        return wg_error_create("%s does not say how its program was run, as it is of an earlier "
                               "release; give the program after --",
                               proving->path);
    if (!proving->argv && recorded->folder && access(recorded->folder, X_OK))
        return wg_error_from_errno("cannot run the program in %s, where it was profiled",
                                   recorded->folder);
    struct wg_program now = proving->argv ? wg_program_describe(proving->argv, NULL)
                                          : wg_program_describe(recorded->argv, recorded->folder);
    struct wg_error *error = NULL;
    if (recorded->executable && !now.executable && !proving->argv)
        error = wg_error_create("the profiled program, %s, is gone; give a copy after --",
                                recorded->executable);
    else if (recorded->executable && now.executable &&
             now.executable_hash != recorded->executable_hash)
        error = wg_error_create("%s has changed since %s was recorded, or is another program; "
                                "profile it again, with --prove to do both",
                                now.executable, proving->path);
    wg_program_forget(&now);
    return error;
}

static struct wg_error *explain_no_kernel(const struct state *state)
{
    const struct wg_profile *profile = state->proving->profile;
    bool is_in_library = false;
    struct wg_notes names = {0};
    for (size_t i = 0; i < profile->class_count; i++) {
        WG_AUTO_FREE char *name = wg_demangle(profile->classes[i].name);
        is_in_library |=
            wg_name_matches(state->proving->kernel, WG_NAME_FUNCTION, profile->classes[i].name);
        if (names.count < WG_MAX_TARGETS)
            wg_notes_add(&names, "%s", name);
    }
    WG_AUTO_FREE char *near =
        wg_near_names(state->proving->kernel, (const char *const *)names.items, names.count);
    wg_notes_clear(&names);
    return is_in_library ? wg_error_create("there is nothing to try: the kernels are a library's")
                         : wg_error_create("%s has no kernel named '%s'%s", state->proving->path,
                                           state->proving->kernel, near);
}

static void choose_targets(struct state *state)
{
    struct wg_trial_jobs *jobs = &state->jobs;
    for (size_t i = 0; i < state->plan_count; i++) {
        const struct wg_class *class = state->plans[i].recorded;
        if (!wg_name_matches(state->proving->kernel, WG_NAME_FUNCTION, class->name))
            continue;
        const struct wg_planned_class *planned = class->id - 1 < state->targets.class_count
                                                     ? &state->targets.classes[class->id - 1]
                                                     : NULL;
        struct wg_class_proof *proof = WG_APPEND(jobs->proofs, jobs->proof_count);
        size_t chosen = state->run.config.target_count;
        proof->plan = &state->plans[i];
        if (!planned || !planned->target.class_id)
            wg_proof_excuse(proof, "the profile has no launch of it that could be replayed");
        else if (chosen == WG_MAX_TARGETS || (double)chosen * least_kernel_s > jobs->left_s)
            wg_proof_excuse(proof, WG_NO_BUDGET_CLAUSE);
        else
            proof->is_awaited = true;
        if (proof->is_awaited)
            wg_pass_add_target(&state->run, planned);
    }
}

static struct wg_error *prepare(struct state *state)
{
    const struct wg_proving *proving = state->proving;
    WG_TRY(check_program(proving));
    WG_TRY(wg_writer_check_path(proving->path, true));
    WG_TRY(wg_plan_read(proving->path, &state->targets));
    WG_TRY(wg_plan_trials(proving->profile, &state->plans, &state->plan_count));
    WG_TRY(wg_pass_prepare(WG_PASS_CUPTI, NULL, &state->run));
    WG_TRY(wg_pass_prepare_replay(&state->run, false));
    state->ptxas = wg_find_ptxas();
    state->jobs = (struct wg_trial_jobs){.left_s = proving->budget_s, .ptxas = state->ptxas};
    state->run.config.examination = WG_EXAMINE_TARGETS;
    state->run.config.will_kill = proving->kills;
    state->run.replay.handler = wg_trial_jobs_handler(&state->jobs);
    state->run.replay.store_limit_bytes = proving->snapshot_limit_bytes;
    choose_targets(state);
    return state->jobs.proof_count > 0 ? NULL : explain_no_kernel(state);
}

static struct wg_error *read_excuses(const char *folder, struct wg_excuses *excuses, char **failure)
{
    struct wg_spool_files spool;
    struct wg_error *error = wg_spool_files_open(folder, WG_SPOOL_PREFIX, &spool);
    for (size_t i = 0; !error && i < spool.count; i++) {
        struct wg_spool_reader reader;
        error = wg_spool_reader_open(spool.files[i], &reader);
        for (struct wg_record record; !error && wg_spool_reader_next(&reader, &record);) {
            wg_excuses_add(excuses, &record);
            if (record.type == WG_RECORD_FAILURE && !*failure)
                *failure = wg_record_text(&record);
        }
    }
    wg_spool_files_close(&spool);
    return error;
}

/* For the classes whose snapshots never came. */
static struct wg_error *excuse_awaited(struct state *state, const struct wg_outcome *outcome)
{
    struct wg_excuses excuses = {0};
    WG_AUTO_FREE char *failure = NULL;
    struct wg_error *error = read_excuses(state->run.spool_folder, &excuses, &failure);
    size_t missed = 0;
    for (size_t i = 0; i < state->jobs.proof_count; i++) {
        struct wg_class_proof *proof = &state->jobs.proofs[i];
        const char *clause = wg_excuses_find(&excuses, proof->plan->recorded->shape);
        missed += proof->is_awaited && !clause;
        if (proof->is_awaited)
            wg_proof_excuse(proof, clause ? clause : "the program did not repeat its launch");
    }
    wg_excuses_clear(&excuses);
    if (error || missed < state->run.config.target_count)
        return error;
    if (failure)
        return wg_error_create("%s", failure);
    return wg_error_create("the program ended with status %d, and repeated none of the profiled "
                           "launches: it has changed, or needs other input or another GPU",
                           outcome->status);
}

/* A class that has got nothing but an excuse keeps the trials that it had. */
static struct wg_error *save(const struct state *state, struct wg_proving_result *result)
{
    WG_AUTO_FREE struct wg_class_trials *classes =
        wg_allocate(state->jobs.proof_count, sizeof *classes);
    size_t count = 0;
    for (size_t i = 0; i < state->jobs.proof_count; i++) {
        const struct wg_class_proof *proof = &state->jobs.proofs[i];
        size_t tried = 0;
        for (size_t j = 0; j < proof->trial_count; j++)
            tried += proof->trials[j].result != WG_TRIAL_UNTRIED;
        if (tried > 0 || (proof->trial_count > 0 && proof->plan->recorded->trial_count == 0))
            classes[count++] = (struct wg_class_trials){proof->plan->recorded->id, proof->trials,
                                                        proof->trial_count};
        result->tried_classes += tried > 0;
        result->trials += tried;
    }
    result->wanted_classes = state->jobs.proof_count;
    return count > 0 ? wg_profile_add_trials(state->proving->path, classes, count) : NULL;
}

static struct wg_error *prove(struct state *state, struct wg_proving_result *result)
{
    const struct wg_proving *proving = state->proving;
    const struct wg_program *recorded = &proving->profile->program;
    WG_TRY(prepare(state));
    struct wg_child child = {proving->argv ? proving->argv : recorded->argv,
                             .folder = proving->argv ? NULL : recorded->folder,
                             .input = proving->input, .discards_output = true};
    /* Other ranks may need this one, even if it has nothing to try. */
    WG_TRY(wg_pass_execute(&state->run, child, &result->outcome));
    if (!result->outcome.interruption && state->run.config.target_count > 0)
        WG_TRY(excuse_awaited(state, &result->outcome));
    return save(state, result);
}

struct wg_error *wg_prove(const struct wg_proving *proving, struct wg_proving_result *result)
{
    *result = (struct wg_proving_result){0};
    struct state state = {.proving = proving};
    wg_signals_hold();
    struct wg_error *error = prove(&state, result);
    wg_pass_clear(&state.run);
    if (!result->outcome.interruption)
        result->outcome.interruption = wg_signals_pending();
    wg_signals_release();
    for (size_t i = 0; i < state.jobs.proof_count; i++)
        free(state.jobs.proofs[i].trials);
    free(state.jobs.proofs);
    free(state.plans);
    free(state.ptxas);
    wg_plan_clear(&state.targets);
    return error;
}
