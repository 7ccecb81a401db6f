/* One class of a profile, loaded and put in the form that the model takes. */
#pragma once

#include "analyzer/cubin/cubin.h"
#include "db/profile.h"
#include "model/predict.h"

/* It points into itself, so it must not be copied. */
struct wg_recorded_kernel {
    const struct wg_class *class;
    const struct wg_image *image;       /* Or NULL. */
    const struct wg_function *function; /* Or NULL. */
    struct wg_recording recording;
    struct wg_recent_span *history;
    struct wg_kernel kernel;
};

/* `image` is the class's cubin, opened, or NULL; it must outlive *recorded. Thread-safe. On
 * success the caller releases *recorded with wg_recorded_kernel_clear. */
struct wg_error *wg_recorded_kernel_load(const struct wg_profile *profile, size_t class_index,
                                         const struct wg_image *image,
                                         struct wg_recorded_kernel *recorded);
void wg_recorded_kernel_clear(struct wg_recorded_kernel *recorded);
