/* Places configurations so that those likely to take similar times are close. Numbers, alone or as
 * in 32x4x2, lie on a logarithmic scale. Words are only equal or different. */
#pragma once

#include "tune/domain.h"
#include "tune/gaussian.h"

struct wg_features {
    size_t count;
    struct wg_feature {
        size_t parameter;
        double of_value[WG_DOMAIN_MOST_VALUES]; /* From 0 to 1 for numbers; for words 0, 1, 2, … */
        double span;                            /* Logarithm of the largest over the smallest. */
    } items[WG_GAUSSIAN_MOST_FEATURES - 1];
};

/* The caller frees the result. */
struct wg_features *wg_features_create(const struct wg_domain *domain);

/* Fills count + 1 coordinates. The last is the product of all the numbers, since the threads or the
 * work of a block are such products. */
struct wg_feature_vector wg_features_locate(const struct wg_features *features,
                                            const struct wg_domain *domain, size_t configuration);
