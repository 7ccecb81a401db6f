#include "tune/tuning.h"

#include <math.h>

#include "base/memory.h"
#include "tune/search.h"

enum { FIRST_TIMEOUT_S = 300, LEAST_TIMEOUT_S = 10, TIMEOUT_FACTOR = 10 };

/* A run that takes many times as long as the best one will not win, whether it hangs or not. */
static double timeout_s(const struct wg_tuning *tuning, const struct wg_tune_trials *trials)
{
    if (tuning->timeout_s > 0)
        return tuning->timeout_s;
    const struct wg_tune_trial *best = wg_tune_trials_best(trials);
    return best ? fmax(LEAST_TIMEOUT_S, TIMEOUT_FACTOR * best->wall_s) : FIRST_TIMEOUT_S;
}

static struct wg_error *run_one(const struct wg_tuning *tuning, size_t configuration,
                                struct wg_tune_trials *trials)
{
    struct wg_tune_trial trial = {.configuration = configuration, .gpu_us = NAN};
    struct wg_error *error = tuning->run(tuning->context, timeout_s(tuning, trials), &trial);
    if (error)
        free(trial.failure);
    else
        *WG_APPEND(trials->items, trials->count) = trial;
    return error;
}

static struct wg_error *run_all(const struct wg_tuning *tuning, struct wg_tune_trials *trials)
{
    size_t size = wg_domain_size(tuning->domain);
    WG_AUTO_FREE bool *is_done = wg_allocate(size, sizeof *is_done);
    for (size_t i = 0; i < trials->count; i++)
        is_done[trials->items[i].configuration] = true;
    for (size_t configuration = 0; configuration < size; configuration++)
        if (!is_done[configuration])
            WG_TRY(run_one(tuning, configuration, trials));
    return NULL;
}

static struct wg_error *run_chosen(const struct wg_tuning *tuning, struct wg_tune_trials *trials)
{
    size_t size = wg_domain_size(tuning->domain), observed = 0;
    struct wg_search *search = wg_search_create(tuning->domain, tuning->seed);
    struct wg_error *error = NULL;
    while (!error && trials->count < tuning->runs && trials->count < size) {
        for (; observed < trials->count; observed++) {
            const struct wg_tune_trial *trial = &trials->items[observed];
            wg_search_observe(search, trial->configuration, trial->gpu_us);
        }
        error = run_one(tuning, wg_search_next(search), trials);
    }
    wg_search_destroy(search);
    return error;
}

struct wg_error *wg_tuning_run(const struct wg_tuning *tuning, struct wg_tune_trials *trials)
{
    return tuning->is_exhaustive ? run_all(tuning, trials) : run_chosen(tuning, trials);
}
