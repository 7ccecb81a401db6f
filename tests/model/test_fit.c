/* The fit, on the real samples of the shipped calibrations. */
#include <math.h>
#include <string.h>

#include "microbench/sweep.h"
#include "model/fit/fit.h"
#include "model/fit/probe.h"
#include "model/timing/timing.h"
#include "tests/base/testing.h"
#include "tests/model/shipped.h"

static double predicted_us(const struct wg_calibration *calibration, const struct wg_probe *probe)
{
    struct wg_demand demand = wg_probe_demand(probe, calibration);
    struct wg_critical_paths paths =
        wg_settled_paths(&demand, &calibration->device, calibration->parameters, NULL, 0);
    double cycles =
        wg_timing_along(&paths, &demand, &calibration->device, calibration->parameters).cycles;
    wg_demand_clear(&demand);
    return cycles * 1e3 / calibration->device.clock_khz;
}

UNIT(a_fit_to_some_probes_predicts_the_others)
{
    enum { ONE_IN = 5 };
    struct wg_calibration *all = shipped("h200"), *some = shipped("h200");
    some->sample_count /= ONE_IN;
    for (size_t i = 0; i < some->sample_count; i++)
        some->samples[i] = all->samples[i * ONE_IN];
    assert_null(wg_calibration_fit(some));
    for (size_t i = 0; i < some->notes.count; i++)
        assert_non_null(strstr(some->notes.items[i], "lacks some probes"));
    double close = 0;
    for (size_t i = 0; i < some->sample_count; i++) {
        const struct wg_sample *unseen = &all->samples[i * ONE_IN + 2];
        close += fabs(predicted_us(some, &unseen->probe) / unseen->time_us - 1) < 0.1;
    }
    assert_true(close > 0.8 * some->sample_count);
    wg_calibration_destroy(all);
    wg_calibration_destroy(some);
}

/* If this fails, the model has changed: raise WG_MODEL_VERSION and refit the shipped store. */
UNIT(the_shipped_constants_belong_to_this_model)
{
    struct wg_calibration *calibration = shipped("h100");
    for (size_t i = 0; i < calibration->sample_count; i += 23)
        assert_near(predicted_us(calibration, &calibration->samples[i].probe),
                    calibration->samples[i].fitted_us, 1e-3);
    wg_calibration_destroy(calibration);
}

UNIT(there_are_at_most_70_parameters_and_each_has_its_probes)
{
    assert_true(WG_PARAMETER_COUNT <= 70);
    struct wg_calibration *calibration = shipped("h100");
    struct wg_sweep_plan plan = wg_sweep_plan_create(&calibration->device, 1 << 30);
    for (size_t i = 0; i < WG_PARAMETER_COUNT; i++) {
        size_t probes = 0;
        for (size_t k = 0; k < plan.sample_count; k++)
            probes += strcmp(plan.samples[k].sweep, wg_parameter_descriptions[i].sweep) == 0;
        assert_true(probes >= 3);
    }
    free(plan.samples);
    wg_calibration_destroy(calibration);
}

UNIT(what_no_probe_shows_keeps_its_start_and_is_named)
{
    enum { ONE_IN = 19 };
    struct wg_calibration *calibration = shipped("h100");
    size_t kept = 0;
    for (size_t i = 0; i < calibration->sample_count; i += ONE_IN)
        if (strcmp(calibration->samples[i].sweep, "latency-far") != 0)
            calibration->samples[kept++] = calibration->samples[i];
    calibration->sample_count = kept;
    wg_notes_clear(&calibration->notes);
    assert_null(wg_calibration_fit(calibration));
    assert_near(calibration->parameters->l2_far_latency,
                wg_parameters_start(&calibration->device).l2_far_latency, 1e-3);
    assert_non_null(strstr(calibration->notes.items[0], "latency-far"));
    wg_calibration_destroy(calibration);
}

UNIT(an_impossible_sample_is_refused)
{
    struct wg_calibration *calibration = shipped("h100");
    calibration->samples[40].probe.threads = 0;
    struct wg_error *error = wg_calibration_fit(calibration);
    assert_non_null(error);
    wg_error_destroy(error);
    wg_calibration_destroy(calibration);
}

UNIT(a_fit_to_nonsense_says_so)
{
    enum { ONE_IN = 23 };
    struct wg_calibration *calibration = shipped("h100");
    uint32_t seed = 1;
    calibration->sample_count /= ONE_IN;
    for (size_t i = 0; i < calibration->sample_count; i++) {
        calibration->samples[i] = calibration->samples[i * ONE_IN];
        calibration->samples[i].time_us *= 1 + random_below(&seed, 8);
    }
    wg_notes_clear(&calibration->notes);
    assert_null(wg_calibration_fit(calibration));
    assert_true(calibration->notes.count > 0);
    assert_non_null(
        strstr(calibration->notes.items[calibration->notes.count - 1], "misses its own probes"));
    wg_calibration_destroy(calibration);
}

UNIT(every_plot_has_its_curves)
{
    struct wg_calibration *calibration = shipped("h100");
    size_t count;
    struct wg_curve *curves = wg_calibration_curves(calibration, &count);
    assert_int_equal(count, 19);
    for (size_t i = 0; i < count; i++)
        assert_true(curves[i].point_count >= 5 && curves[i].points[0].x < curves[i].points[4].x);
    wg_curves_destroy(curves, count);
    wg_calibration_destroy(calibration);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fit_to_some_probes_predicts_the_others),
        cmocka_unit_test(the_shipped_constants_belong_to_this_model),
        cmocka_unit_test(there_are_at_most_70_parameters_and_each_has_its_probes),
        cmocka_unit_test(what_no_probe_shows_keeps_its_start_and_is_named),
        cmocka_unit_test(an_impossible_sample_is_refused),
        cmocka_unit_test(a_fit_to_nonsense_says_so),
        cmocka_unit_test(every_plot_has_its_curves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
