/* What is said when parts of a recording are missing, and what a verdict may depend on. */
#include "tests/analyzer/expect.h"

#include <math.h>

static void flawed(const struct thread *t)
{
    load(t, 0, 1, 4, t->x + 1);
    store(t, 1, 0, 4, 8 * t->x);
}

static struct run *record_flawed(void)
{
    return record((struct launch){flawed, {256}, {256}, {0}, 0});
}

static void expect_unpriced(const struct run *run, const char *reason)
{
    assert_int_equal(run->report.finding_count, 2);
    assert_true(isnan(run->report.predicted_fixed_us));
    for (size_t i = 0; i < run->report.finding_count; i++) {
        const struct wg_finding *finding = &run->report.findings[i];
        assert_int_equal(finding->verdict, WG_VERDICT_UNKNOWN);
        assert_true(isnan(finding->saved_us));
        assert_true(has_note(&finding->notes, reason));
    }
}

TEST(counts_alone_still_flag_the_instructions)
{
    struct run *run = record_flawed();
    run->class.traced = false;
    wg_trace_clear(&run->recorded.recording.trace);
    analyse(run);
    assert_int_equal(run->report.coverage, WG_COVERAGE_COUNTED);
    assert_int_equal(run->report.sectors, 256 * 8 * (5 + 32));
    expect_unpriced(run, "not traced");
    assert_int_equal(finding_of(run, "strided", -1)->access, WG_ACCESS_STORE);
    assert_int_equal(finding_of(run, "misaligned", -1)->locations[0].offset, 0);
    run_destroy(run);
}

TEST(a_trace_without_counts_is_priced_with_a_note)
{
    struct run *run = record_flawed();
    run->recorded.kernel.count_count = run->recorded.recording.count_count = 0;
    analyse(run);
    assert_int_equal(finding_of(run, "strided", 0)->verdict, WG_VERDICT_FIX);
    assert_true(has_note(&run->report.notes, "not counted"));
    run_destroy(run);
}

TEST(a_kernel_that_was_only_timed_is_not_called_clean)
{
    struct run *run = record_flawed();
    run->class.traced = run->class.counted = false;
    run->recorded.kernel.count_count = 0;
    analyse(run);
    assert_true(isnan(run->report.sectors) && isnan(run->report.predicted_fixed_us));
    assert_true(has_note(&run->report.notes, "nothing is known"));
    run_destroy(run);
}

TEST(unseen_accesses_or_no_calibration_leave_verdicts_unknown)
{
    struct run *run = record_flawed();
    run->class.has_unseen_accesses = true;
    analyse(run);
    expect_unpriced(run, "not seen");
    assert_true(has_note(&run->report.notes, "flaws that are not listed"));
    run->class.has_unseen_accesses = false;
    run->options.calibration = NULL;
    analyse(run);
    expect_unpriced(run, "no calibration");
    run_destroy(run);
}

TEST(the_measured_time_changes_no_prediction)
{
    struct run *run = record_flawed();
    analyse(run);
    double predicted_us = run->report.prediction.time_us,
           saved_us = run->report.findings[0].saved_us;
    for (int factor = 1; factor <= 3; factor += 2) {
        run->class.median_ns = factor * predicted_us * 1e3;
        analyse(run);
        assert_true(run->report.prediction.time_us == predicted_us);
        assert_true(run->report.findings[0].saved_us == saved_us);
    }
    run_destroy(run);
}

/* Sums of random terms make sites that no pattern was written for. */
static void arbitrary(const struct thread *t)
{
    uint32_t seed = t->p[0];
    for (uint32_t site = 0; site < 6; site++) {
        static const int64_t steps[] = {0, 1, 1, 1, -1, 2, 3, 32, 100, 4096};
        const int64_t terms[] = {t->tx, t->ty, t->tz, t->bx, t->by, t->flat % 7, t->flat / 5};
        int64_t index = 1 << 23;
        for (size_t k = 0; k < 3; k++)
            index += terms[draw(&seed, 7)] * steps[draw(&seed, 10)];
        int64_t array = draw(&seed, 3), width = 1 << draw(&seed, 5), period = 1 + draw(&seed, 3);
        if (t->flat % period == 0 || site == 0)
            (site % 3 ? load : store)(t, site, array, width, index);
    }
}

TEST(any_kernel_gets_a_consistent_report)
{
    for (uint32_t seed = 3, i = 0; i < 60; i++) {
        struct launch launch = {arbitrary,
                                {1 + draw(&seed, 9), 1 + draw(&seed, 3)},
                                {1 + draw(&seed, 40), 1 + draw(&seed, 5), 1 + draw(&seed, 3)},
                                {100 * i},
                                0};
        struct run *run = record_and_analyse(launch);
        double sectors = 0, saved_us = INFINITY;
        assert_true(run->report.predicted_fixed_us > 0);
        for (size_t k = 0; k < run->report.finding_count; k++) {
            const struct wg_finding *finding = &run->report.findings[k];
            assert_true(finding->description && finding->advice && finding->location_count > 0);
            assert_false(finding->saved_us > saved_us);
            assert_false(finding->saved_us >= run->report.prediction.time_us);
            saved_us = finding->saved_us;
            sectors += finding->is_coalescing ? finding->sectors : 0;
        }
        assert_true(sectors <= run->report.sectors);
        run_destroy(run);
    }
}

/* Only one block, which is not sampled, has the flaw. */
static void flawed_corner(const struct thread *t)
{
    store(t, 0, 0, 16, t->x);
    for (int64_t k = 0; t->bx == 3 && k < 8; k++)
        load(t, 1, 1, 4, (k * 256 + t->tx) * 8);
}

TEST(a_slight_flaw_outside_the_sample_is_harmless_by_its_bound)
{
    struct run *run = record_and_analyse((struct launch){flawed_corner, {2048}, {256}, {0}, 0});
    const struct wg_finding *finding = finding_of(run, "strided", 1);
    assert_true(has_note(&finding->notes, "inferred from sector counts"));
    assert_int_equal(finding->verdict, WG_VERDICT_HARMLESS);
    assert_true(finding->saving_is_bound);
    run_destroy(run);
}

/* Each site has an array of its own, and the last ten waste the most. */
static void many_arrays(const struct thread *t)
{
    for (uint64_t site = 0; site < 80; site++)
        line_access(t, site, WG_SPACE_GLOBAL, WG_ACCESS_LOAD, 4,
                    (0x5000000 + site) << 20 | t->x * (site < 70 ? 8 : 32));
}

TEST(of_too_many_findings_the_worst_are_kept)
{
    struct run *run = record((struct launch){many_arrays, {4}, {64}, {0}, 0});
    run->options.calibration = NULL;
    analyse(run);
    assert_int_equal(run->report.finding_count, 64);
    assert_int_equal(run->report.findings[9].stride_bytes, 32);
    assert_true(has_note(&run->report.notes, "more than 64"));
    run_destroy(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_alone_still_flag_the_instructions),
        cmocka_unit_test(a_trace_without_counts_is_priced_with_a_note),
        cmocka_unit_test(a_kernel_that_was_only_timed_is_not_called_clean),
        cmocka_unit_test(unseen_accesses_or_no_calibration_leave_verdicts_unknown),
        cmocka_unit_test(the_measured_time_changes_no_prediction),
        cmocka_unit_test(any_kernel_gets_a_consistent_report),
        cmocka_unit_test(a_slight_flaw_outside_the_sample_is_harmless_by_its_bound),
        cmocka_unit_test(of_too_many_findings_the_worst_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
