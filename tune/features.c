#include "tune/features.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>

#include "base/memory.h"

enum { MOST_EXTENTS = 3 };
_Static_assert(WG_DOMAIN_MOST_PARAMETERS *MOST_EXTENTS < WG_GAUSSIAN_MOST_FEATURES, "too few");

/* Reads 8, 0.5 or 32x4. Extents that are left out are 1, as in CUDA. */
static bool parse_extents(const char *text, double extents[MOST_EXTENTS])
{
    for (int i = 0; i < MOST_EXTENTS; i++) {
        char *end = NULL;
        extents[i] = 1;
        if (!*text)
            continue;
        if (!isdigit((unsigned char)*text))
            return false;
        extents[i] = strtod(text, &end);
        if (!isfinite(extents[i]))
            return false;
        text = end + (*end == 'x');
    }
    return !*text;
}

/* Adds a feature unless the numbers are all equal. Zero lies one halving below the least. */
static void add_numbers(struct wg_features *features, size_t parameter, const double *numbers,
                        size_t count)
{
    double least_positive = INFINITY, least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++) {
        least_positive = numbers[i] > 0 ? fmin(least_positive, numbers[i]) : least_positive;
        least = fmin(least, numbers[i]);
        most = fmax(most, numbers[i]);
    }
    if (least >= most)
        return;
    least = least > 0 ? least : least_positive / 2;
    struct wg_feature *feature = &features->items[features->count++];
    feature->parameter = parameter;
    feature->span = log(most) - log(least);
    for (size_t i = 0; i < count; i++)
        feature->of_value[i] = (log(fmax(numbers[i], least)) - log(least)) / feature->span;
}

static void add_words(struct wg_features *features, size_t parameter, size_t count)
{
    struct wg_feature *feature = &features->items[features->count++];
    feature->parameter = parameter;
    for (size_t i = 0; i < count; i++)
        feature->of_value[i] = i;
}

static void add_parameter(struct wg_features *features, const struct wg_domain *domain,
                          size_t index)
{
    const struct wg_tune_parameter *parameter = &domain->parameters[index];
    double numbers[MOST_EXTENTS][WG_DOMAIN_MOST_VALUES];
    for (size_t i = 0; i < parameter->value_count; i++) {
        double extents[MOST_EXTENTS];
        if (!parse_extents(parameter->values[i], extents)) {
            add_words(features, index, parameter->value_count);
            return;
        }
        for (int axis = 0; axis < MOST_EXTENTS; axis++)
            numbers[axis][i] = extents[axis];
    }
    for (int axis = 0; axis < MOST_EXTENTS; axis++)
        add_numbers(features, index, numbers[axis], parameter->value_count);
}

struct wg_features *wg_features_create(const struct wg_domain *domain)
{
    struct wg_features *features = wg_allocate(1, sizeof *features);
    for (size_t i = 0; i < domain->parameter_count; i++)
        add_parameter(features, domain, i);
    return features;
}

struct wg_feature_vector wg_features_locate(const struct wg_features *features,
                                            const struct wg_domain *domain, size_t configuration)
{
    struct wg_feature_vector point = {0};
    double product = 0, span = 0;
    for (size_t i = 0; i < features->count; i++) {
        const struct wg_feature *feature = &features->items[i];
        point.at[i] =
            feature->of_value[wg_domain_choice(domain, configuration, feature->parameter)];
        product += point.at[i] * feature->span;
        span += feature->span;
    }
    point.at[features->count] = span > 0 ? product / span : 0;
    return point;
}
