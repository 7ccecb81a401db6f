#include "cli/refit.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/folders.h"
#include "base/hash.h"
#include "base/memory.h"
#include "db/calibration.h"
#include "model/fit/fit.h"

/* Covers all that a fit depends on. */
static char *cache_path(const struct wg_calibration *calibration)
{
    struct wg_parameters start = wg_parameters_start(&calibration->device);
    uint64_t hash = wg_hash(WG_HASH_START, &start, sizeof start);
    hash = wg_hash(hash, &calibration->device, sizeof calibration->device);
    for (size_t i = 0; i < calibration->sample_count; i++)
        hash = wg_hash(hash, &calibration->samples[i], offsetof(struct wg_sample, spread));
    WG_AUTO_FREE char *folder = wg_user_folder("XDG_CACHE_HOME", ".cache");
    return wg_format("%s/model%d-%016" PRIx64 ".db", folder, WG_MODEL_VERSION, hash);
}

static bool take_cached(const char *path, struct wg_calibration *calibration)
{
    struct wg_calibration *cached;
    wg_error_destroy(wg_calibration_find(path, &calibration->device, &cached));
    bool suits = cached && !cached->needs_fit && cached->sample_count == calibration->sample_count;
    if (suits) {
        calibration->needs_fit = false;
        for (size_t i = 0; i < cached->notes.count; i++)
            wg_notes_add(&calibration->notes, "%s", cached->notes.items[i]);
        *calibration->parameters = *cached->parameters;
        for (size_t i = 0; i < calibration->sample_count; i++)
            calibration->samples[i].fitted_us = cached->samples[i].fitted_us;
    }
    wg_calibration_destroy(cached);
    return suits;
}

struct wg_error *wg_fit_with_code(struct wg_calibration *calibration)
{
    WG_TRY(wg_calibration_borrow_code(calibration));
    return wg_calibration_fit(calibration);
}

struct wg_error *wg_refit_if_needed(struct wg_calibration *calibration)
{
    if (!calibration || !calibration->needs_fit)
        return NULL;
    WG_AUTO_FREE char *path = cache_path(calibration);
    if (take_cached(path, calibration))
        return NULL;
    fputs("warpgauge: a calibration is from another release; fitting its samples again\n", stderr);
    WG_TRY(wg_fit_with_code(calibration));
    /* Where the cache cannot be written, the next run only takes as long as this one. */
    wg_error_destroy(wg_calibration_save(path, calibration));
    return NULL;
}
