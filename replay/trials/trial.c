/* One trial: its result is checked first, and only a right one is timed. */
#include "replay/trials/session.h"

static struct wg_error *describe_code(const struct wg_loaded *loaded, struct wg_trial *trial)
{
    int registers, local_bytes, most_threads;
    CUfunction function = loaded->function;
    WG_CUDA_TRY(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    WG_CUDA_TRY(cuFuncGetAttribute, &local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
    WG_CUDA_TRY(cuFuncGetAttribute, &most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                function);
    trial->registers = (uint32_t)registers;
    trial->local_bytes = (uint32_t)local_bytes;
    if (loaded->block[0] * loaded->block[1] * loaded->block[2] > (uint32_t)most_threads)
        wg_trial_explain(trial, WG_TRIAL_UNTRIED, "such a block would need too many registers");
    return NULL;
}

static struct wg_error *check_and_time(struct wg_trial_session *session,
                                       const struct wg_loaded *loaded, struct wg_trial *trial)
{
    double first_us;
    WG_TRY(describe_code(loaded, trial));
    if (trial->result == WG_TRIAL_UNTRIED)
        return NULL;
    session->request->starting(trial, session->request->context);
    WG_TRY(wg_loaded_run(session, loaded, &first_us));
    WG_TRY(wg_judge_memory(session, trial));
    if (!wg_trial_accepted(trial))
        return NULL;
    trial->reason[0] = 0;
    bool is_rewritten = loaded->module && session->recompiled.module;
    return wg_time_trial(session, is_rewritten ? &session->recompiled : &session->original, loaded,
                         first_us, trial);
}

struct wg_error *wg_try_candidate(struct wg_trial_session *session,
                                  const struct wg_candidate *candidate,
                                  const struct wg_cubin_image *cubin, struct wg_trial *trial)
{
    struct wg_loaded loaded;
    wg_trial_explain(trial, WG_TRIAL_FAILED, "it ended or stopped the replay process");
    session->grid_was_refused = false;
    struct wg_error *error = wg_loaded_open(session, cubin, candidate, &loaded);
    if (!error)
        error = check_and_time(session, &loaded, trial);
    if (session->grid_was_refused) {
        wg_trial_explain(trial, WG_TRIAL_UNTRIED, "its cooperative grid would not fit the GPU");
        session->request->starting(NULL, session->request->context);
    } else if (error) {
        wg_trial_explain(trial, WG_TRIAL_FAILED, error->message);
    }
    /* A fault may first show in a call that only queues work. */
    if (error && !session->bench.lost)
        wg_error_destroy(wg_bench_drain(&session->bench, wg_patience_s(session, 1)));
    bool is_known = !error && !session->spread.by_region;
    wg_error_destroy(error);
    wg_loaded_close(session, &loaded);
    if (session->bench.lost)
        return wg_error_create("%s", trial->reason);
    /* Timed launches of a kernel that repeats itself change what the checked one changed. */
    return is_known ? wg_memory_reset(&session->memory) : wg_memory_recover(&session->memory);
}
