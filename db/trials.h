/* Adding trials to a profile. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/trial.h"

struct wg_class_trials {
    uint32_t class_id; /* As in wg_class.id, of a profile that was opened from this file alone. */
    /* One that is WG_TRIAL_UNTRIED and has no cures says why the class got no trial at all. */
    const struct wg_trial *trials;
    size_t trial_count;
};

/* Replaces the trials of these classes, and migrates the file to the newest format. The file is
 * replaced at once or, on failure, left as it was. */
struct wg_error *wg_profile_add_trials(const char *path, const struct wg_class_trials *classes,
                                       size_t class_count);
