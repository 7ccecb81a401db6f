/* Prepares the trials of a launch: learns what the original does, and that its PTX does the same.
 */
#include <string.h>

#include "base/clock.h"
#include "replay/cures/reach.h"
#include "replay/trials/session.h"

#define CODE_CURES                                                                                 \
    (WG_TRIAL_BIT(WG_TRIAL_RESTRICT) | WG_TRIAL_BIT(WG_TRIAL_REGISTERS) |                          \
     WG_TRIAL_BIT(WG_TRIAL_SWAP_AXES) | WG_TRIAL_BIT(WG_TRIAL_COARSEN) |                           \
     WG_TRIAL_BIT(WG_TRIAL_LOAD_AHEAD))

static struct wg_error *measure_reach(struct wg_trial_session *session,
                                      const struct wg_cubin_image *cubin, struct wg_loaded *probe)
{
    CUdeviceptr address;
    size_t bytes = wg_reach_bytes(session->target);
    WG_AUTO_FREE uint64_t *contents = wg_allocate(bytes, 1);
    WG_TRY(wg_loaded_open(session, cubin, NULL, probe));
    WG_CUDA_TRY(cuModuleGetGlobal, &address, &(size_t){0}, probe->module, WG_REACH_VARIABLE);
    WG_TRY(wg_loaded_run(session, probe, &(double){0}));
    WG_CUDA_TRY(cuMemcpyDtoH, contents, address, bytes);
    wg_reach_learn(session->target, contents);
    return NULL;
}

/* A step that the trials can do without. If it loses the context, the next process skips it. */
static struct wg_error *try_reach(struct wg_trial_session *session,
                                  const struct wg_compilation *job)
{
    if (!job->cubin.bytes || wg_session_done(session, WG_KEY_REACH))
        return NULL;
    struct wg_loaded probe;
    wg_session_announce(session, WG_KEY_REACH, WG_TRIAL_BIT(WG_TRIAL_RESTRICT),
                        "the arrays within one allocation could not be told apart");
    wg_error_destroy(measure_reach(session, &job->cubin, &probe));
    wg_loaded_close(session, &probe);
    return session->bench.lost ? wg_error_create("a copy of it faulted")
                               : wg_memory_recover(&session->memory);
}

static struct wg_error *run_original(struct wg_trial_session *session, bool *changes)
{
    struct wg_memory *memory = &session->memory;
    double start_s = wg_clock_s();
    WG_TRY(wg_loaded_run(session, &session->original, &session->baseline_us));
    free(session->expected);
    session->expected = wg_duplicate(memory->now, memory->count + 1, sizeof *memory->now);
    *changes = memcmp(memory->now, memory->before, memory->count * sizeof *memory->now) != 0;
    double hashed_s = wg_clock_s();
    WG_TRY(wg_memory_reset(memory));
    WG_TRY(wg_bench_drain(&session->bench, 600));
    session->restore_s = wg_clock_s() - hashed_s;
    session->check_s = wg_clock_s() - start_s;
    return NULL;
}

static struct wg_error *list_consumed(struct wg_trial_session *session)
{
    const struct wg_memory *memory = &session->memory;
    const struct wg_buffer *variables = &session->saved_variables;
    size_t count = 0;
    for (size_t i = 0; i < memory->count; i++) {
        if (session->expected[i] == memory->before[i] || !memory->chunks[i].source)
            continue;
        *WG_APPEND(session->consumed_chunks, count) = memory->chunks[i];
        session->changes_variables |=
            memory->chunks[i].source - variables->address < variables->bytes;
    }
    return wg_chunk_list_set(&session->consumed, session->consumed_chunks, count);
}

static struct wg_error *learn_original(struct wg_trial_session *session)
{
    bool changes;
    wg_session_announce(session, WG_KEY_ORIGINAL, 0,
                        "the unchanged kernel faulted or hung in replay");
    wg_poison_outputs(session);
    WG_TRY(wg_memory_settle(&session->memory));
    WG_TRY(wg_loaded_open(session, NULL, NULL, &session->original));
    WG_TRY(run_original(session, &changes));
    if (!changes) {
        WG_TRY(wg_zero_outputs(session));
        WG_TRY(run_original(session, &changes));
    }
    if (!changes)
        return wg_error_create("this launch changes no memory, so no trial could be checked");
    WG_TRY(wg_spread_measure(session));
    WG_TRY(list_consumed(session));
    return wg_time_original(session);
}

static struct wg_error *check_recompiled(struct wg_trial_session *session,
                                         const struct wg_cubin_image *cubin)
{
    struct wg_trial outcome = {0};
    WG_TRY(wg_loaded_open(session, cubin, NULL, &session->recompiled));
    WG_TRY(wg_loaded_run(session, &session->recompiled, &(double){0}));
    WG_TRY(wg_judge_memory(session, &outcome));
    return wg_trial_accepted(&outcome) ? NULL : wg_error_create("%s", outcome.reason);
}

/* The PTX must give the original's result before any cure, or it is of no use. */
static struct wg_error *try_recompiled(struct wg_trial_session *session,
                                       const struct wg_compilation *job)
{
    static const char useless[] = "its PTX does not reproduce the program's kernel";
    const struct wg_trial_launch *launch = session->launch;
    session->original_code = wg_code_hash(launch->cubin, launch->cubin_bytes, launch->name);
    if (!job->text)
        return NULL;
    if (job->error || wg_session_done(session, WG_KEY_RECOMPILED)) {
        wg_target_drop_code(session->target, job->error ? job->error->message : useless);
        return NULL;
    }
    session->recompiled_code = wg_code_hash(job->cubin.bytes, job->cubin.size, launch->name);
    if (session->recompiled_code == session->original_code && !session->variable_count)
        return NULL;
    wg_session_announce(session, WG_KEY_RECOMPILED, CODE_CURES, useless);
    struct wg_error *error = wg_error_wrap(check_recompiled(session, &job->cubin), useless);
    if (session->bench.lost)
        return error;
    if (error)
        wg_target_drop_code(session->target, error->message);
    wg_error_destroy(error);
    return wg_memory_recover(&session->memory);
}

struct wg_error *wg_session_open(struct wg_trial_session *session)
{
    WG_TRY(wg_bench_open(&session->bench));
    WG_TRY(wg_session_find_code(session));
    WG_TRY(wg_session_gather_memory(session));
    const struct wg_ptx_code *code = session->target->code;
    struct wg_compilation jobs[] = {{.text = wg_reach_module(session->target)},
                                    {.text = code ? wg_ptx_code_print(code) : NULL}};
    wg_compile_all(session, jobs, WG_COUNT(jobs));
    struct wg_error *error = try_reach(session, &jobs[0]);
    if (!error)
        error = learn_original(session);
    if (!error)
        error = try_recompiled(session, &jobs[1]);
    wg_compilation_clear(&jobs[0]);
    wg_compilation_clear(&jobs[1]);
    return error;
}

void wg_session_close(struct wg_trial_session *session)
{
    wg_loaded_close(session, &session->original);
    wg_loaded_close(session, &session->recompiled);
    wg_spread_clear(session);
    wg_buffer_release(&session->bench, &session->consumed.table);
    wg_buffer_release(&session->bench, &session->saved_variables);
    wg_buffer_release(&session->bench, &session->consumed_when_moved.table);
    wg_memory_clear(&session->moved);
    wg_memory_clear(&session->memory);
    wg_bench_close(&session->bench);
    wg_target_destroy(session->target);
    wg_ptx_module_destroy(session->module);
    free(session->allocations);
    free(session->variables);
    free(session->expected);
    free(session->consumed_chunks);
}
