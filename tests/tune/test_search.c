#include <math.h>

#include "tests/base/testing.h"
#include "tests/tune/table.h"
#include "tune/search.h"

/* A bowl with one lowest point, where the last values of the first two parameters fail together. */
static struct table bowl(size_t parameter_count)
{
    struct table table = {0};
    for (size_t i = 0; i < parameter_count; i++) {
        WG_AUTO_FREE char *text = wg_format("p%zu=1,2,4,8,16,32,64", i);
        assert_null(wg_domain_add(&table.domain, text));
    }
    table.us = wg_allocate(wg_domain_size(&table.domain), sizeof *table.us);
    for (size_t at = 0; at < wg_domain_size(&table.domain); at++) {
        table.us[at] = 100;
        for (size_t i = 0; i < parameter_count; i++)
            table.us[at] += 5 * pow(wg_domain_choice(&table.domain, at, i) - (4.0 - i), 2);
        if (wg_domain_choice(&table.domain, at, 0) + wg_domain_choice(&table.domain, at, 1) > 7)
            table.us[at] = NAN;
    }
    return table;
}

UNIT(the_bottom_of_a_bowl_is_found_beside_failures)
{
    WG_CLEANUP(table_clear) struct table table = bowl(3);
    assert_true(table_chance_at_random(&table, 40, 0.03) < 0.15);
    for (uint32_t seed = 0; seed < 8; seed++)
        assert_true(table_shortfall(&table, 40, seed) <= 0.03);
}

UNIT(a_domain_too_large_to_scan_is_searched_too)
{
    WG_CLEANUP(table_clear) struct table table = bowl(5);
    assert_true(table_chance_at_random(&table, 50, 0.05) < 0.05);
    assert_true(table_shortfall(&table, 50, 0) <= 0.051);
}

UNIT(measured_workloads_are_tuned_in_a_quarter_of_the_runs)
{
    const char *paths[] = {
        WG_TESTS_DIR "/tune/h100/fdtd.tsv", WG_TESTS_DIR "/tune/h100/sparsegrid.tsv",
        WG_TESTS_DIR "/tune/h200/fdtd.tsv", WG_TESTS_DIR "/tune/h200/sparsegrid.tsv"};
    for (size_t i = 0; i < WG_COUNT(paths); i++) {
        struct table table;
        assert_null(table_read(paths[i], &table));
        size_t size = wg_domain_size(&table.domain), runs = wg_search_default_runs(&table.domain);
        assert_true(size >= 100 && runs <= size / 4);
        for (uint32_t seed = 0; seed < 5; seed++)
            assert_true(table_shortfall(&table, runs, seed) <= 0.03);
        table_clear(&table);
    }
}

UNIT(no_configuration_runs_twice_whatever_fails)
{
    unsigned short random[3] = {0};
    for (uint32_t seed = 0; seed <= 10; seed++) {
        WG_CLEANUP(table_clear) struct table table = bowl(2);
        size_t size = wg_domain_size(&table.domain);
        for (size_t i = 0; i < size; i++)
            table.us[i] = erand48(random) < seed / 10.0 ? NAN : 1 + nrand48(random) % (1 + seed);
        struct wg_tuning tuning = {&table.domain, false, 20, seed, 0, table_run, &table};
        WG_CLEANUP(wg_tune_trials_clear) struct wg_tune_trials trials = {0};
        assert_null(wg_tuning_run(&tuning, &trials));
        assert_int_equal(trials.count, 20);
        assert_int_equal(trials.items[0].configuration, 0);
        tuning.runs = 1000;
        tuning.is_exhaustive = seed % 2;
        assert_null(wg_tuning_run(&tuning, &trials));
        uint64_t seen = 0;
        for (size_t i = 0; i < trials.count; i++)
            seen |= UINT64_C(1) << trials.items[i].configuration;
        assert_int_equal(trials.count, size);
        assert_int_equal(__builtin_popcountll(seen), size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bottom_of_a_bowl_is_found_beside_failures),
        cmocka_unit_test(a_domain_too_large_to_scan_is_searched_too),
        cmocka_unit_test(measured_workloads_are_tuned_in_a_quarter_of_the_runs),
        cmocka_unit_test(no_configuration_runs_twice_whatever_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
