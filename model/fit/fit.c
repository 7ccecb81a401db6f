/* Levenberg-Marquardt on the logarithms of the parameters, which keeps them positive, against the
 * logarithms of the times, which makes every probe count by its relative error. Slopes come
 * from the probes' critical paths, which are simulated anew between the stages. */
#include "model/fit/fit.h"

#include <cminpack.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "model/fit/probe.h"
#include "model/timing/timing.h"

static const double OUTLIER_ERROR = 0.03; /* Beyond this, errors count linearly, not squared. */

struct fit {
    struct wg_calibration *calibration;
    struct wg_parameters start;
    struct wg_demand *demands; /* Per sample, as are the paths. */
    struct wg_critical_paths *paths;
    size_t *chosen; /* The samples of this stage. */
    size_t chosen_count;
    size_t first, count; /* Its parameters. */
    double step;
    bool lacks_probes[WG_PARAMETER_COUNT];
    bool *is_nil; /* By parameter and chosen sample. */
};

static double predicted_us(const struct fit *fit, size_t sample)
{
    const struct wg_calibration *calibration = fit->calibration;
    return 1e3 / calibration->device.clock_khz *
           wg_timing_along(&fit->paths[sample], &fit->demands[sample], &calibration->device,
                           calibration->parameters)
               .cycles;
}

static void simulate_sm(struct fit *fit, size_t sample)
{
    const struct wg_calibration *calibration = fit->calibration;
    fit->paths[sample] = wg_settled_paths(&fit->demands[sample], &calibration->device,
                                          calibration->parameters, NULL, 0);
}

static void simulate(struct fit *fit, size_t sample)
{
    wg_demand_clear(&fit->demands[sample]);
    fit->demands[sample] =
        wg_probe_demand(&fit->calibration->samples[sample].probe, fit->calibration);
    simulate_sm(fit, sample);
}

static void set_parameters(const struct fit *fit, const double *logarithms)
{
    for (size_t i = 0; i < fit->count; i++)
        fit->calibration->parameters->all[fit->first + i] =
            fit->start.all[fit->first + i] * exp(fmax(-8, fmin(logarithms[i], 8)));
}

#define INDEX(name) (offsetof(struct wg_parameters, name) / sizeof(double))

/* Holds parameters that no probe pins down. Streams load DRAM and L2 alike, and only the rated
 * bandwidth tells which of the two is their limit. */
static double prior_weight(const struct fit *fit, size_t parameter)
{
    if (fit->lacks_probes[parameter])
        return 100;
    return parameter == INDEX(dram_read_cycles) || parameter == INDEX(dram_write_cycles) ? 2 : 0.1;
}

static double residual(struct fit *fit, size_t row)
{
    size_t sample = fit->chosen[row];
    if (fit->first < WG_DEMAND_PARAMETER_COUNT)
        simulate(fit, sample);
    double error = log(predicted_us(fit, sample) / fit->calibration->samples[sample].time_us);
    return error / sqrt(sqrt(1 + pow(error / OUTLIER_ERROR, 2)));
}

/* Most parameters bear on few samples. Where a slope was nil at first, it is left at that. */
static void differentiate(struct fit *fit, const double *logarithms, const double *errors,
                          double *slopes, size_t rows)
{
    double moved[WG_PARAMETER_COUNT];
    for (size_t column = 0; column < fit->count; column++, slopes += rows) {
        memcpy(moved, logarithms, fit->count * sizeof *moved);
        moved[column] += fit->step;
        set_parameters(fit, moved);
        bool *is_nil = fit->is_nil + column * rows;
        memset(slopes, 0, rows * sizeof *slopes);
#pragma omp parallel for schedule(dynamic, 8)
        for (size_t row = 0; row < fit->chosen_count; row++) {
            if (!is_nil[row])
                slopes[row] = (residual(fit, row) - errors[row]) / fit->step;
            is_nil[row] = fit->first >= WG_DEMAND_PARAMETER_COUNT && fabs(slopes[row]) < 1e-6;
        }
        slopes[fit->chosen_count + column] = prior_weight(fit, fit->first + column);
    }
}

static int evaluate(void *context, int rows, int columns, const double *logarithms, double *errors,
                    double *slopes, int stride, int request)
{
    enum { ERRORS = 1 };
    (void)stride;
    struct fit *fit = context;
    if (request != ERRORS) {
        differentiate(fit, logarithms, errors, slopes, rows);
        return 0;
    }
    set_parameters(fit, logarithms);
#pragma omp parallel for schedule(dynamic, 8)
    for (size_t row = 0; row < fit->chosen_count; row++)
        errors[row] = residual(fit, row);
    for (int i = 0; i < columns; i++)
        errors[fit->chosen_count + i] = prior_weight(fit, fit->first + i) * logarithms[i];
    return 0;
}

/* `step` is the relative size of the finite differences: a simulation is not smooth at a small
 * scale. Returns MINPACK's status. */
static int solve(struct fit *fit, size_t first, size_t count, double step, int iterations)
{
    enum { OWN_SCALES = 2 };
    fit->first = first;
    fit->count = count;
    fit->step = step;
    int n = (int)count, m = (int)fit->chosen_count + n, evaluations, derivations;
    double x[WG_PARAMETER_COUNT], scales[WG_PARAMETER_COUNT], work[4][WG_PARAMETER_COUNT];
    int pivots[WG_PARAMETER_COUNT];
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        x[i] = log(fit->calibration->parameters->all[first + i] / fit->start.all[first + i]);
        squares += x[i] * x[i];
        scales[i] = 1;
    }
    /* MINPACK bounds its first step by this times the length of x, unless that is 0. */
    double first_step = 0.2 * sqrt(n) / (squares > 0 ? sqrt(squares) : 1);
    WG_AUTO_FREE double *errors = wg_allocate(m, sizeof *errors);
    WG_AUTO_FREE double *scratch = wg_allocate(m, sizeof *scratch);
    WG_AUTO_FREE double *slopes = wg_allocate((size_t)m * n, sizeof *slopes);
    WG_AUTO_FREE bool *is_nil = wg_allocate((size_t)m * n, sizeof *is_nil);
    fit->is_nil = is_nil;
    int status = lmder(evaluate, fit, m, n, x, errors, slopes, m, 1e-4, 1e-3, 0, iterations + 1,
                       scales, OWN_SCALES, first_step, 0, &evaluations, &derivations, pivots,
                       work[0], work[1], work[2], work[3], scratch);
    set_parameters(fit, x);
    return status;
}

static void choose(struct fit *fit, const char *const *sweeps, size_t one_in)
{
    fit->chosen_count = 0;
    for (size_t i = 0; i < fit->calibration->sample_count; i++) {
        bool wanted = !sweeps;
        for (const char *const *sweep = sweeps; sweep && *sweep; sweep++)
            wanted |= strcmp(*sweep, fit->calibration->samples[i].sweep) == 0;
        if (wanted && i % one_in == 0)
            fit->chosen[fit->chosen_count++] = i;
    }
}

static void update_chosen(struct fit *fit, void (*update)(struct fit *, size_t))
{
#pragma omp parallel for schedule(dynamic, 8)
    for (size_t i = 0; i < fit->chosen_count; i++)
        update(fit, fit->chosen[i]);
}

static int fit_timing(struct fit *fit, size_t one_in, int iterations)
{
    enum { FIRST = WG_DEMAND_PARAMETER_COUNT, COUNT = WG_PARAMETER_COUNT - FIRST, ROUGH = 4 };
    choose(fit, NULL, one_in);
    update_chosen(fit, simulate);
    solve(fit, FIRST, COUNT, 1e-3, ROUGH);
    update_chosen(fit, simulate_sm);
    return solve(fit, FIRST, COUNT, 1e-3, iterations);
}

static double mean_error(struct fit *fit)
{
    WG_AUTO_FREE double *errors = wg_allocate(fit->chosen_count, sizeof *errors);
#pragma omp parallel for schedule(dynamic, 8)
    for (size_t row = 0; row < fit->chosen_count; row++)
        errors[row] = residual(fit, row);
    double sum = 0;
    for (size_t row = 0; row < fit->chosen_count; row++)
        sum += errors[row] * errors[row];
    return sum / fmax(1, fit->chosen_count);
}

/* For a constant on which simulations depend in steps, and so have no slope. It takes a weighted
 * mean of the values that it tries, since the single best would jump with the noise of the samples.
 */
static void scan(struct fit *fit, size_t parameter, double ratio)
{
    enum { REACH = 2, TRIES = 2 * REACH + 1 };
    static const double TOLERANCE = 0.02; /* So much more error leaves 1/e of the weight. */
    double *value = &fit->calibration->parameters->all[parameter], middle = *value;
    double errors[TRIES], least = INFINITY, weights = 0, steps = 0;
    fit->first = parameter;
    for (int i = 0; i < TRIES; i++) {
        *value = middle * pow(ratio, i - REACH);
        errors[i] = mean_error(fit);
        least = fmin(least, errors[i]);
    }
    for (int i = 0; i < TRIES; i++) {
        double weight = exp((least - errors[i]) / (TOLERANCE * least + DBL_MIN));
        weights += weight;
        steps += weight * (i - REACH);
    }
    *value = middle * pow(ratio, steps / weights);
}

static void fit_demand(struct fit *fit)
{
    static const struct {
        size_t first, count;
        const char *sweeps[4];
    } smooth[] = {
        {INDEX(l1_capacity_share), 2, {"stride-l1", "gather-l1", "gather-capacity"}},
        {INDEX(l2_capacity_share), 2, {"capacity-relaunch"}},
    };
    static const struct {
        size_t parameter;
        double ratio;
        const char *sweeps[4];
    } stepped[] = {
        {INDEX(l1_fair_cycles), 1.4, {"record-again", "record-load"}},
        {INDEX(l2_shared_growth), 1.12, {"tile-planes"}},
        {INDEX(l2_own_growth), 1.15, {"store-runs"}},
        {INDEX(dram_page_closings), 1.7, {"tile-late", "tile-fill"}},
    };
    for (size_t i = 0; i < WG_COUNT(smooth); i++) {
        choose(fit, smooth[i].sweeps, 1);
        solve(fit, smooth[i].first, smooth[i].count, 0.08, 3);
    }
    for (size_t i = 0; i < WG_COUNT(stepped); i++) {
        choose(fit, stepped[i].sweeps, 1);
        scan(fit, stepped[i].parameter, stepped[i].ratio);
    }
}

/* An earlier release had fewer sweeps. What only the others show stays at its start. */
static void note_lacking_probes(struct fit *fit)
{
    WG_AUTO_FREE char *list = wg_format("%s", "");
    for (size_t i = 0; i < WG_PARAMETER_COUNT; i++) {
        const char *sweep = wg_parameter_descriptions[i].sweep;
        choose(fit, (const char *[]){sweep, NULL}, 1);
        fit->lacks_probes[i] = fit->chosen_count == 0;
        if (fit->lacks_probes[i] && !strstr(list, sweep)) {
            WG_AUTO_FREE char *before = list;
            list = wg_format("%s%s%s", before, *before ? ", " : "", sweep);
        }
    }
    if (*list)
        wg_notes_add(&fit->calibration->notes,
                     "The calibration lacks some probes (%s), so an H100's figures stand in for "
                     "them. 'warpgauge calibrate' measures them.",
                     list);
}

/* Only the last stage has to converge: the earlier ones take a few steps to give it a start. */
static struct wg_error *judge(struct wg_calibration *calibration, int status)
{
    enum { OUT_OF_STEPS = 5 };
    const double poor_error = 0.15;
    double error = 0;
    for (size_t i = 0; i < calibration->sample_count; i++)
        error += fabs(calibration->samples[i].fitted_us / calibration->samples[i].time_us - 1);
    error /= (double)calibration->sample_count;
    calibration->needs_fit = status <= 0 || !isfinite(error);
    if (calibration->needs_fit)
        return wg_error_create("the model cannot be fitted to these samples; calibrate again");
    if (status == OUT_OF_STEPS)
        wg_notes_add(&calibration->notes, "The fit did not converge, so predictions may be off. "
                                          "Calibrate again while the GPU is idle.");
    if (error > poor_error)
        wg_notes_add(
            &calibration->notes,
            "The model misses its own probes by over %.0f%% on average, so predictions are rough.",
            100 * poor_error);
    return NULL;
}

struct wg_error *wg_calibration_fit(struct wg_calibration *calibration)
{
    WG_TRY(wg_calibration_check(calibration));
    if (calibration->code.size == 0)
        return wg_error_create("the calibration lacks the machine code of its probes");
    struct fit fit = {
        .calibration = calibration,
        .start = wg_parameters_start(&calibration->device),
        .demands = wg_allocate(calibration->sample_count, sizeof *fit.demands),
        .paths = wg_allocate(calibration->sample_count, sizeof *fit.paths),
        .chosen = wg_allocate(calibration->sample_count, sizeof *fit.chosen),
    };
    free(calibration->parameters);
    calibration->parameters = wg_duplicate(&fit.start, 1, sizeof fit.start);
    note_lacking_probes(&fit);
    fit_timing(&fit, 4, 4);
    fit_demand(&fit);
    int status = fit_timing(&fit, 1, 40);
    update_chosen(&fit, simulate_sm);
    for (size_t i = 0; i < calibration->sample_count; i++) {
        calibration->samples[i].fitted_us = predicted_us(&fit, i);
        wg_demand_clear(&fit.demands[i]);
    }
    free(fit.demands);
    free(fit.paths);
    free(fit.chosen);
    return judge(calibration, status);
}
