#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "replay/trials/statistics.h"

static void test_a_verdict_waits_for_the_noise(void **state)
{
    (void)state;
    struct wg_pairs pairs = {{100, 100.1, 99.9, 400}, {80, 80.1, 79.9, 80}, 4};
    struct wg_timed_ratio clear = wg_estimate_pairs(&pairs, 0.001);
    assert_true(clear.settled && fabs(clear.baseline_us - 100) < 0.1 && clear.noise_us < 0.5);
    pairs.count = 1;
    assert_false(wg_estimate_pairs(&pairs, 0.001).settled); /* A gain is never taken on one pair. */
    assert_true(wg_estimate_pairs(&(struct wg_pairs){{100}, {150}, 1}, 0.01).settled);
    struct wg_timed_ratio noisy =
        wg_estimate_pairs(&(struct wg_pairs){{100, 110, 90, 104}, {97, 88, 109, 99}, 4}, 0.001);
    assert_true(!noisy.settled && noisy.noise_us > noisy.baseline_us - noisy.us);
}

static void test_close_means_within_the_kernels_own_spread(void **state)
{
    (void)state;
    const struct wg_difference none = {.magnitude = {10, 1e6}};
    const struct wg_difference rounding = {{1e-6, 0.5}, {10, 1e6}, 100, 0};
    assert_true(wg_is_within_spread(&none, &none));
    assert_false(wg_is_within_spread(&rounding, &none));
    assert_true(
        wg_is_within_spread(&(struct wg_difference){{3e-6, 2}, {10, 1e6}, 90000, 0}, &rounding));
    assert_false(
        wg_is_within_spread(&(struct wg_difference){{1e-3, 2}, {10, 1e6}, 1, 0}, &rounding));
    assert_false(
        wg_is_within_spread(&(struct wg_difference){{INFINITY, 2}, {10, 1e6}, 1, 0}, &rounding));
    /* The low words of doubles are nonsense as floats. */
    const struct wg_difference doubles = {{1e20, 1e-15}, {1e21, 1}, 1, 0};
    assert_true(
        wg_is_within_spread(&(struct wg_difference){{1e30, 2e-15}, {1e21, 1}, 1, 0}, &doubles));
    assert_float_equal(
        wg_spreads_apart(&(struct wg_difference){{1, 1e-12}, {1e21, 1}, 1, 0}, &doubles), 1000,
        0.01);
    assert_true(wg_spreads_apart(&rounding, &none) > 1e300);
    assert_false(
        wg_is_within_spread(&(struct wg_difference){{1, 1e-9}, {1e21, 1}, 1, 0}, &doubles));
    const struct wg_difference race = {{5, 1e5}, {10, 1e6}, 100, 0};
    assert_false(wg_is_within_spread(&(struct wg_difference){{5, 1e5}, {10, 1e6}, 900, 0}, &race));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_verdict_waits_for_the_noise),
        cmocka_unit_test(test_close_means_within_the_kernels_own_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
