#include "tune/search.h"

#include <math.h>
#include <stdbool.h>

#include "base/memory.h"
#include "tune/features.h"
#include "tune/gaussian.h"

enum { OPENING_SUCCESSES = 6, MOST_CANDIDATES = 2048, LEAST_RUNS = 12, MOST_DEFAULT_RUNS = 100 };

struct wg_search {
    const struct wg_domain *domain;
    struct wg_features *features;
    struct wg_gaussian *speed;   /* Runs per microsecond, so that very slow ones weigh little. */
    struct wg_gaussian *working; /* 1 for a success and -1 for a failure. */
    bool *is_observed;
    size_t successes, failures;
    size_t best;
    double first_us, best_speed; /* Speeds are multiples of that of the first success. */
    unsigned short random[3];
};

struct wg_search *wg_search_create(const struct wg_domain *domain, uint32_t seed)
{
    struct wg_search *search = wg_allocate(1, sizeof *search);
    search->domain = domain;
    search->features = wg_features_create(domain);
    search->speed = wg_gaussian_create(search->features->count + 1);
    search->working = wg_gaussian_create(search->features->count + 1);
    search->is_observed = wg_allocate(wg_domain_size(domain), sizeof *search->is_observed);
    search->random[1] = seed;
    search->random[2] = seed >> 16;
    return search;
}

void wg_search_destroy(struct wg_search *search)
{
    if (!search)
        return;
    wg_gaussian_destroy(search->speed);
    wg_gaussian_destroy(search->working);
    free(search->features);
    free(search->is_observed);
    free(search);
}

size_t wg_search_default_runs(const struct wg_domain *domain)
{
    size_t size = wg_domain_size(domain);
    return fmin(size, fmin(fmax(floor(size / 4.0), LEAST_RUNS), MOST_DEFAULT_RUNS));
}

void wg_search_observe(struct wg_search *search, size_t configuration, double time_us)
{
    struct wg_feature_vector point =
        wg_features_locate(search->features, search->domain, configuration);
    search->is_observed[configuration] = true;
    wg_gaussian_observe(search->working, &point, isnan(time_us) ? -1 : 1);
    if (isnan(time_us)) {
        search->failures++;
        return;
    }
    if (search->successes++ == 0)
        search->first_us = time_us;
    double speed = search->first_us / time_us;
    wg_gaussian_observe(search->speed, &point, speed);
    if (speed > search->best_speed) {
        search->best_speed = speed;
        search->best = configuration;
    }
}

static double chance_below(double z)
{
    return erfc(-z * M_SQRT1_2) / 2;
}

static double expected_improvement(struct wg_belief belief, double best)
{
    double z = (belief.mean - best) / belief.deviation;
    return belief.deviation * (z * chance_below(z) + exp(-z * z / 2) / sqrt(2 * M_PI));
}

static double promise(struct wg_search *search, size_t configuration)
{
    struct wg_feature_vector point =
        wg_features_locate(search->features, search->domain, configuration);
    double chance = 1;
    if (search->failures && search->successes) {
        struct wg_belief working = wg_gaussian_predict(search->working, &point);
        chance = chance_below(working.mean / working.deviation);
    }
    /* A model of very few points would only lead back to them. */
    if (search->successes < OPENING_SUCCESSES)
        return chance * erand48(search->random);
    return chance *
           expected_improvement(wg_gaussian_predict(search->speed, &point), search->best_speed);
}

struct choice {
    size_t configuration;
    double promise;
};

static void consider(struct wg_search *search, size_t configuration, struct choice *choice)
{
    if (search->is_observed[configuration])
        return;
    double value = promise(search, configuration);
    if (value > choice->promise)
        *choice = (struct choice){configuration, value};
}

static void consider_neighbours(struct wg_search *search, size_t centre, struct choice *choice)
{
    const struct wg_domain *domain = search->domain;
    for (size_t i = 0; i < domain->parameter_count; i++)
        for (size_t value = 0; value < domain->parameters[i].value_count; value++)
            consider(search, wg_domain_vary(domain, centre, i, value), choice);
}

size_t wg_search_next(struct wg_search *search)
{
    struct choice choice = {0, -INFINITY};
    while (search->is_observed[choice.configuration])
        choice.configuration++;
    if (choice.configuration == 0)
        return 0;
    if (search->successes >= OPENING_SUCCESSES)
        wg_gaussian_fit(search->speed);
    if (search->failures)
        wg_gaussian_fit(search->working);
    size_t size = wg_domain_size(search->domain);
    for (size_t i = 0; i < size && i < MOST_CANDIDATES; i++)
        consider(search, size > MOST_CANDIDATES ? (size_t)(erand48(search->random) * size) : i,
                 &choice);
    if (size > MOST_CANDIDATES) {
        consider_neighbours(search, choice.configuration, &choice);
        consider_neighbours(search, search->best, &choice);
    }
    return choice.configuration;
}
