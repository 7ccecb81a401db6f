#include "tune/trial.h"

#include <stdlib.h>

const struct wg_tune_trial *wg_tune_trials_best(const struct wg_tune_trials *trials)
{
    const struct wg_tune_trial *best = NULL;
    for (size_t i = 0; i < trials->count; i++) {
        const struct wg_tune_trial *trial = &trials->items[i];
        if (!trial->failure && (!best || trial->gpu_us < best->gpu_us))
            best = trial;
    }
    return best;
}

const struct wg_tune_trial *wg_tune_trials_baseline(const struct wg_tune_trials *trials)
{
    const struct wg_tune_trial *first = NULL;
    for (size_t i = 0; i < trials->count; i++) {
        const struct wg_tune_trial *trial = &trials->items[i];
        if (!trial->failure && (!first || trial->configuration < first->configuration))
            first = trial;
    }
    return first;
}

void wg_tune_trials_clear(struct wg_tune_trials *trials)
{
    for (size_t i = 0; i < trials->count; i++)
        free(trials->items[i].failure);
    free(trials->items);
    *trials = (struct wg_tune_trials){0};
}
