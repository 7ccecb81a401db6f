/* One class of a profile, loaded and put in the form that the model takes. */
#pragma once

#include "analyzer/cubin/cubin.h"
#include "db/profile.h"
#include "model/predict.h"

/* It points into itself, so it must not be copied. */
struct wg_subject {
    const struct wg_class *recorded;
    const struct wg_image *image;       /* Or NULL. */
    const struct wg_function *function; /* Or NULL. */
    struct wg_recording recording;
    struct wg_extent *history;
    struct wg_kernel kernel;
};

/* `image` is the class's cubin, opened, or NULL; it must outlive the subject. Thread-safe. On
 * success the caller releases *subject with wg_subject_clear. */
struct wg_error *wg_subject_load(const struct wg_profile *profile, size_t class_index,
                                 const struct wg_image *image, struct wg_subject *subject);
void wg_subject_clear(struct wg_subject *subject);
