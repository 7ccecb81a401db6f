#include "tune/gaussian.h"

#include <math.h>

#include "base/memory.h"

/* As a share of the variance. It keeps the covariance positive definite, and absorbs jitter. */
static const double noise = 0.003;

struct wg_gaussian {
    size_t feature_count;
    double log_weight[WG_GAUSSIAN_MOST_FEATURES]; /* A weight is one over a length scale. */
    struct observation {
        struct wg_feature_vector point;
        double value;
    } * observations;
    size_t count;
    size_t learned_count; /* Of the observations when the weights were last learned. */

    double weight[WG_GAUSSIAN_MOST_FEATURES];
    double *factor;   /* Lower Cholesky factor of the correlations, count by count. */
    double *whitened; /* The centred values, solved through the factor. */
    double mean, variance;
};

struct wg_gaussian *wg_gaussian_create(size_t feature_count)
{
    struct wg_gaussian *process = wg_allocate(1, sizeof *process);
    process->feature_count = feature_count;
    return process;
}

void wg_gaussian_destroy(struct wg_gaussian *process)
{
    if (!process)
        return;
    free(process->observations);
    free(process->factor);
    free(process->whitened);
    free(process);
}

void wg_gaussian_observe(struct wg_gaussian *process, const struct wg_feature_vector *point,
                         double value)
{
    *WG_APPEND(process->observations, process->count) = (struct observation){*point, value};
}

/* Matérn 3/2, which suits the kinks where another resource becomes the bound. */
static double correlation(const struct wg_gaussian *process, const struct wg_feature_vector *a,
                          const struct wg_feature_vector *b)
{
    double squares = 0;
    for (size_t i = 0; i < process->feature_count; i++) {
        double gap = fabs(a->at[i] - b->at[i]);
        gap = (gap < 1 ? gap : 1) * process->weight[i];
        squares += gap * gap;
    }
    double distance = sqrt(3 * squares);
    return (1 + distance) * exp(-distance);
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Solves the correlations of `point` with the first `count` observations through the factor. */
static void whiten(const struct wg_gaussian *process, const struct wg_feature_vector *point,
                   size_t count, double *solved)
{
    for (size_t i = 0; i < count; i++) {
        const double *row = &process->factor[i * process->count];
        double related = correlation(process, point, &process->observations[i].point);
        solved[i] = (related - dot(row, solved, i)) / row[i];
    }
}

/* Factors the correlations, and returns the logarithm of how plausible the weights are. */
static double factorise(struct wg_gaussian *process)
{
    size_t count = process->count;
    double plausibility = 0;
    for (size_t i = 0; i < process->feature_count; i++) {
        process->weight[i] = exp(process->log_weight[i]);
        plausibility -= process->log_weight[i] * process->log_weight[i] / 2;
    }
    for (size_t i = 0; i < count; i++) {
        double *row = &process->factor[i * count];
        whiten(process, &process->observations[i].point, i, row);
        row[i] = sqrt(fmax(1 + noise - dot(row, row, i), noise));
        double centred = process->observations[i].value - process->mean;
        process->whitened[i] = (centred - dot(row, process->whitened, i)) / row[i];
        plausibility -= log(row[i]);
    }
    process->variance = dot(process->whitened, process->whitened, count) / count + 1e-12;
    return plausibility - log(process->variance) * count / 2;
}

/* One sweep of coordinate ascent, from where the last one ended. */
static void learn_weights(struct wg_gaussian *process)
{
    double best = factorise(process);
    for (size_t i = 0; i < process->feature_count; i++) {
        for (int direction = -1; direction <= 1; direction += 2) {
            process->log_weight[i] += 0.5 * direction;
            double plausibility = factorise(process);
            if (plausibility > best) {
                best = plausibility;
                break;
            }
            process->log_weight[i] -= 0.5 * direction;
        }
    }
    process->learned_count = process->count;
}

void wg_gaussian_fit(struct wg_gaussian *process)
{
    size_t count = process->count;
    free(process->factor);
    free(process->whitened);
    process->factor = wg_allocate(count * count, sizeof *process->factor);
    process->whitened = wg_allocate(count, sizeof *process->whitened);
    process->mean = 0;
    for (size_t i = 0; i < count; i++)
        process->mean += process->observations[i].value / count;
    /* Learning costs many factorisations, and a few more points hardly move the weights. */
    if (count > process->learned_count + process->learned_count / 10)
        learn_weights(process);
    factorise(process);
}

struct wg_belief wg_gaussian_predict(const struct wg_gaussian *process,
                                     const struct wg_feature_vector *point)
{
    WG_AUTO_FREE double *solved = wg_allocate(process->count, sizeof *solved);
    whiten(process, point, process->count, solved);
    double unexplained = fmax(1 - dot(solved, solved, process->count), 1e-9);
    return (struct wg_belief){process->mean + dot(solved, process->whitened, process->count),
                              sqrt(process->variance * unexplained)};
}
