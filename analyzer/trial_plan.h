/* What `prove` should try, by a profile. */
#pragma once

#include "db/profile.h"

struct wg_class_plan {
    const struct wg_class *recorded;
    struct wg_trial_plan plan;
};

/* One plan for each class that is not a library's, costliest first. A layout is planned for every
 * class that touches its arrays. On success the caller frees *plans, which points into `profile`.
 */
struct wg_error *wg_plan_trials(const struct wg_profile *profile, struct wg_class_plan **plans,
                                size_t *count);
