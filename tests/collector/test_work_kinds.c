/* Telling the launches of one shape apart by their times. */
#include "base/memory.h"
#include "base/mix.h"
#include "record/work_kinds.h"
#include "tests/base/testing.h"

enum { MOST = 50000 };

static struct wg_spool_timing timings[MOST];
static struct wg_run_launch launches[MOST];
static uint8_t kinds[MOST];
static size_t count;

/* With up to 2% of noise. */
static void launch(uint32_t setting, double us, uint32_t flags)
{
    double noise = 1 + 0.02 * (wg_mix32(count + 1) >> 16) / 65536;
    timings[count] = (struct wg_spool_timing){.start_ns = 1, .end_ns = 1 + us * noise * 1e3};
    launches[count] = (struct wg_run_launch){.timing = &timings[count], .flags = flags, setting};
    count++;
}

static uint32_t sort(void)
{
    uint32_t kind_count = wg_find_work_kinds(launches, count, kinds);
    count = 0;
    return kind_count;
}

UNIT(an_argument_that_never_repeats_hides_no_kind)
{
    for (uint32_t i = 0; i < 60; i++)
        launch(i, i % 3 == 2 ? 80 : 60, i < 4 ? WG_LAUNCH_SNAPSHOT : 0);
    assert_int_equal(sort(), 2);
    for (uint32_t i = 0; i < 60; i++)
        assert_int_equal(kinds[i], i % 3 == 2);
}

UNIT(data_alone_can_make_two_kinds)
{
    for (uint32_t i = 0; i < MOST; i++)
        launch(7, i % 5 ? 50 : 200, 0);
    assert_int_equal(sort(), 2);
    for (uint32_t i = 0; i < MOST; i++)
        assert_int_equal(kinds[i], i % 5 == 0);
}

UNIT(a_cold_first_launch_or_a_hiccup_is_no_kind)
{
    launch(0, 30, WG_LAUNCH_SNAPSHOT);
    for (uint32_t i = 1; i < 400; i++)
        launch(i, i == 200 ? 90 : 8, 0);
    assert_int_equal(sort(), 1);
}

UNIT(one_clean_launch_does_not_speak_for_many_that_took_far_longer)
{
    launch(0, 40, 0);
    for (uint32_t i = 0; i < 9; i++)
        launch(0, 120 + 10 * i, WG_LAUNCH_SNAPSHOT);
    assert_true(wg_needs_disturbed_times(launches, count, 40e3));
    assert_false(wg_needs_disturbed_times(launches, count, 150e3));
    assert_false(wg_needs_disturbed_times(launches, 5, 40e3));
    count = 0;
}

UNIT(single_launches_differ_by_a_factor_of_two)
{
    launch(1, 100, WG_LAUNCH_SNAPSHOT);
    launch(2, 150, WG_LAUNCH_SNAPSHOT);
    launch(3, 400, WG_LAUNCH_SNAPSHOT);
    assert_int_equal(sort(), 2);
    assert_memory_equal(kinds, ((uint8_t[]){0, 0, 1}), 3);
}

UNIT(there_are_never_too_many_kinds_and_they_rise_with_time)
{
    for (uint32_t seed = 1; seed <= 50; seed++) {
        uint32_t settings = 1 + (wg_mix32(seed) >> 20) % 40;
        for (uint32_t i = 0; i < 200; i++)
            launch(i % settings, 5 << (wg_mix32(seed * 64 + i % settings) >> 28), 0);
        assert_in_range(sort(), 1, WG_MAX_WORK_KINDS);
        for (uint32_t i = 0; i < 200; i++)
            for (uint32_t j = 0; j < 200; j++)
                assert_true(timings[i].end_ns < 1.5 * timings[j].end_ns || kinds[i] >= kinds[j]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_argument_that_never_repeats_hides_no_kind),
        cmocka_unit_test(data_alone_can_make_two_kinds),
        cmocka_unit_test(a_cold_first_launch_or_a_hiccup_is_no_kind),
        cmocka_unit_test(one_clean_launch_does_not_speak_for_many_that_took_far_longer),
        cmocka_unit_test(single_launches_differ_by_a_factor_of_two),
        cmocka_unit_test(there_are_never_too_many_kinds_and_they_rise_with_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
