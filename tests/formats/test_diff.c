#include <math.h>
#include <string.h>

#include "analyzer/diff/diff.h"
#include "tests/base/testing.h"
#include "tests/formats/sample.h"

enum { MOST_KERNELS = 12 };

static struct sample *first, *second;
static struct wg_diff diff;
static struct wg_diff_options options;

static int set_up(void **state)
{
    (void)state;
    first = sample_create(MOST_KERNELS);
    second = sample_create(MOST_KERNELS);
    options = (struct wg_diff_options){.tolerance = 0.05};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    wg_diff_clear(&diff);
    sample_destroy(&first);
    sample_destroy(&second);
    return 0;
}

static void compare(void)
{
    assert_null(wg_diff_make(sample_finish(first), sample_finish(second), &options, &diff));
}

static const struct wg_pair *pair_of(const struct wg_kernel_report *kernel)
{
    const struct wg_pair *pair = diff.pairs;
    while (pair->before != kernel && pair->after != kernel)
        assert_true(++pair < diff.pairs + diff.pair_count);
    return pair;
}

UNIT(pairs_kernels_that_changed)
{
    static const struct {
        const char *before, *after;
        enum wg_match match;
    } cases[] = {
        {"copy", "copy", WG_MATCH_LAUNCH},
        {"resid", "resid", WG_MATCH_NAME},
        {"tile<8, a<b>>", "tile<16>", WG_MATCH_TEMPLATE},
        {"step_aos", "step_pull", WG_MATCH_VARIANT},
        {"naive", "blocked", WG_MATCH_WORK},
    };
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        sample_kernel(first, cases[i].before, 100);
        size_t mirrored = WG_COUNT(cases) - 1 - i;
        struct wg_kernel_report *after = sample_kernel(second, cases[mirrored].after, 100);
        sample_class(second, after)->geometry.block[1] += mirrored > 0;
    }
    compare();
    assert_int_equal(diff.pair_count, WG_COUNT(cases));
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        assert_string_equal(pair_of(&first->report.kernels[i])->after->name, cases[i].after);
        assert_int_equal(pair_of(&first->report.kernels[i])->match, cases[i].match);
    }
}

static struct wg_kernel_report *add_level(struct sample *sample, uint32_t blocks)
{
    struct wg_kernel_report *kernel = sample_kernel(sample, "smooth", blocks);
    kernel->ideal_sectors = kernel->sectors = blocks * 1000.0;
    sample_class(sample, kernel)->geometry.grid[0] = blocks;
    return kernel;
}

/* Four times the blocks of a quarter of the size give one level the grid of the next. */
UNIT(keeps_levels_apart_when_one_goes)
{
    struct wg_kernel_report *finest = add_level(first, 1024), *middle = add_level(first, 256);
    add_level(first, 64);
    for (uint32_t blocks = 256; blocks >= 64; blocks /= 4) {
        struct wg_geometry *geometry = &sample_class(second, add_level(second, blocks))->geometry;
        geometry->grid[0] *= 4;
        geometry->block[0] /= 4;
    }
    compare();
    assert_int_equal(pair_of(finest)->outcome, WG_PAIR_REMOVED);
    assert_ptr_equal(pair_of(middle)->after, second->report.kernels);
}

UNIT(obeys_and_checks_renames)
{
    struct wg_kernel_report *before = sample_kernel(first, "a<1>", 100);
    sample_kernel(second, "a<1>", 100);
    struct wg_kernel_report *after = sample_kernel(second, "z", 100);
    options.renames = (struct wg_rename[]){{"a", "z"}, {"a", "missing"}};
    options.rename_count = 1;
    compare();
    assert_ptr_equal(pair_of(before)->after, after);
    wg_diff_clear(&diff);
    options.rename_count = 2;
    struct wg_error *error = wg_diff_make(&first->report, &second->report, &options, &diff);
    assert_string_equal(error->message, "the second profile has no kernel 'missing'");
    wg_error_destroy(error);
}

UNIT(promises_only_what_was_cured)
{
    struct wg_kernel_report *before = sample_kernel(first, "step", 100);
    sample_finding(first, before, "struct", WG_VERDICT_FIX, 40);
    sample_finding(first, before, "misaligned", WG_VERDICT_FIX, 20);
    struct wg_kernel_report *after = sample_kernel(second, "step", 65);
    sample_finding(second, after, "misaligned", WG_VERDICT_FIX, 20)->array = "argument 5";
    sample_finding(second, after, "strided", WG_VERDICT_HARMLESS, 1);
    compare();
    assert_float_equal(diff.pairs->promised_gain, 0.4, 1e-6);
    assert_float_equal(diff.pairs->achieved_gain, 0.35, 1e-6);
    assert_string_equal(diff.pairs->gone.items[0]->pattern, "struct");
    assert_string_equal(diff.pairs->kept.items[0]->pattern, "misaligned");
    assert_string_equal(diff.pairs->fresh.items[0]->pattern, "strided");
    assert_int_equal(diff.regressions.count, 0);
}

UNIT(gates_on_counts_and_predictions_alone)
{
    const char *names[] = {"noisy", "slower", "wasteful", "faster"};
    for (size_t i = 0; i < WG_COUNT(names); i++) {
        sample_kernel(first, names[i], 100);
        sample_kernel(second, names[i], 100);
    }
    struct wg_kernel_report *after = second->report.kernels;
    after[0].measured_us = 300;
    after[1].prediction.time_us = 110;
    after[2].sectors *= 2;
    after[3].sectors *= 2;
    after[3].prediction.time_us = 80;
    compare();
    assert_int_equal(pair_of(&after[0])->outcome, WG_PAIR_SAME);
    assert_string_equal(pair_of(&after[1])->reason, "predicted time rose by 10.0%");
    assert_string_equal(pair_of(&after[2])->reason, "sectors rose by 100.0%");
    assert_int_equal(pair_of(&after[3])->outcome, WG_PAIR_BETTER);
    assert_int_equal(diff.regressions.count, 2);
}

UNIT(a_costly_new_kernel_is_a_regression)
{
    sample_kernel(first, "step", 100);
    sample_kernel(second, "step", 100);
    sample_kernel(second, "extra", 50);
    compare();
    assert_int_equal(diff.regressions.count, 1);
    assert_non_null(strstr(diff.regressions.items[0], "50.0%"));
}

UNIT(an_unseen_kernel_is_not_cured)
{
    sample_finding(first, sample_kernel(first, "step", 100), "struct", WG_VERDICT_FIX, 50);
    sample_forget(sample_kernel(second, "step", 100));
    compare();
    assert_int_equal(diff.pairs->outcome, WG_PAIR_UNKNOWN);
    assert_int_equal(diff.pairs->gone.count, 0);
    assert_true(isnan(diff.pairs->promised_gain));
    assert_true(diff.notes.count > 0);
}

static void add_random_kernels(struct sample *sample, unsigned seed)
{
    static const char *const names[] = {"a", "a<1>", "a<2>", "step_x", "step_y", "other"};
    for (int count = rand_r(&seed) % MOST_KERNELS; count > 0; count--) {
        struct wg_kernel_report *kernel =
            sample_kernel(sample, names[rand_r(&seed) % WG_COUNT(names)], 1 + rand_r(&seed) % 99);
        kernel->ideal_sectors = 1 << rand_r(&seed) % 3;
        sample_class(sample, kernel)->launches = 1 + rand_r(&seed) % 2;
        if (rand_r(&seed) % 4 == 0)
            sample_forget(kernel);
    }
}

static void every_kernel_is_in_one_pair(void **state)
{
    for (unsigned seed = 0; seed < 300; seed++) {
        bool is_twin = seed % 2;
        add_random_kernels(first, seed);
        add_random_kernels(second, is_twin ? seed : ~seed);
        compare();
        size_t sides = 0;
        for (size_t i = 0; i < diff.pair_count; i++)
            sides += !!diff.pairs[i].before + !!diff.pairs[i].after;
        assert_int_equal(sides, first->report.kernel_count + second->report.kernel_count);
        for (size_t i = 0; i < first->report.kernel_count; i++)
            pair_of(&first->report.kernels[i]);
        for (size_t i = 0; i < second->report.kernel_count; i++)
            pair_of(&second->report.kernels[i]);
        if (is_twin)
            assert_int_equal(diff.regressions.count, 0);
        tear_down(state);
        set_up(state);
    }
}

UNIT(fusing_two_kernels_is_no_regression)
{
    sample_kernel(first, "update_e", 500);
    sample_kernel(first, "update_h", 500);
    const struct wg_kernel_report *fused = sample_kernel(second, "update_both", 700);
    compare();
    assert_int_equal(pair_of(fused)->outcome, WG_PAIR_ADDED);
    assert_int_equal(diff.regressions.count, 0);
}

UNIT(a_fused_kernel_may_keep_its_name)
{
    sample_kernel(first, "fluxes", 300);
    sample_finding(first, sample_kernel(first, "update", 400), "struct", WG_VERDICT_FIX, 100);
    struct wg_kernel_report *fused = sample_kernel(second, "fluxes", 450);
    struct wg_finding *finding = sample_finding(second, fused, "struct", WG_VERDICT_FIX, 100);
    options.fails_on_slowdown = true;
    compare();
    assert_true(pair_of(fused)->is_fused);
    assert_int_equal(diff.regressions.count, 0);
    wg_diff_clear(&diff);
    finding->pattern = "transposed";
    assert_null(wg_diff_make(&first->report, &second->report, &options, &diff));
    assert_int_equal(diff.regressions.count, 1);
}

UNIT(a_shorter_run_hides_no_regression_but_batches_are_none)
{
    sample_kernel(first, "step", 100);
    struct wg_kernel_report *after = sample_kernel(second, "step", 150);
    sample_class(second, after)->launches /= 2;
    after->ideal_sectors = first->report.kernels->ideal_sectors;
    compare();
    assert_int_equal(diff.regressions.count, 1);
    wg_diff_clear(&diff);
    after->ideal_sectors *= 2;
    assert_null(wg_diff_make(&first->report, &second->report, &options, &diff));
    assert_int_equal(diff.regressions.count, 0);
}

UNIT(an_unexplained_slowdown_is_shown_and_fails_on_request)
{
    const char *names[] = {"contended", "noisy", "explained", "timed"};
    for (size_t i = 0; i < WG_COUNT(names); i++) {
        sample_kernel(first, names[i], 330);
        sample_kernel(second, names[i], 330);
    }
    struct wg_kernel_report *after = second->report.kernels;
    after[0].measured_us = after[2].measured_us = after[3].measured_us = 766;
    after[1].measured_us = 380;
    after[2].prediction.time_us = 700;
    sample_forget(&after[3]);
    compare();
    size_t regressions = diff.regressions.count;
    assert_int_equal(diff.slowdowns.count, 2);
    assert_true(pair_of(&after[0])->is_slower && pair_of(&after[3])->is_slower);
    wg_diff_clear(&diff);
    options.fails_on_slowdown = true;
    assert_null(wg_diff_make(&first->report, &second->report, &options, &diff));
    assert_int_equal(diff.regressions.count, regressions + 2);
}

UNIT(many_sizes_of_one_kernel_pair_in_order)
{
    enum { SIZES = 3000 };
    sample_destroy(&first);
    sample_destroy(&second);
    first = sample_create(SIZES);
    second = sample_create(SIZES + 1);
    for (uint32_t i = 0; i < SIZES; i++) {
        add_level(first, 1000 + 4 * i);
        add_level(second, 1001 + 4 * (i * 7 % SIZES));
    }
    const struct wg_kernel_report *extra = add_level(second, 5);
    compare();
    assert_int_equal(pair_of(extra)->outcome, WG_PAIR_ADDED);
    for (const struct wg_pair *pair = diff.pairs; pair < diff.pairs + diff.pair_count; pair++)
        assert_true(pair->after == extra || pair->after->recorded->geometry.grid[0] ==
                                                pair->before->recorded->geometry.grid[0] + 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pairs_kernels_that_changed),
        TEST(keeps_levels_apart_when_one_goes),
        TEST(obeys_and_checks_renames),
        TEST(promises_only_what_was_cured),
        TEST(gates_on_counts_and_predictions_alone),
        TEST(a_costly_new_kernel_is_a_regression),
        TEST(fusing_two_kernels_is_no_regression),
        TEST(a_fused_kernel_may_keep_its_name),
        TEST(a_shorter_run_hides_no_regression_but_batches_are_none),
        TEST(an_unexplained_slowdown_is_shown_and_fails_on_request),
        TEST(many_sizes_of_one_kernel_pair_in_order),
        TEST(an_unseen_kernel_is_not_cured),
        TEST(every_kernel_is_in_one_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
