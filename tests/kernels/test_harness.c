#include "kernels/harness/result.h"
#include "kernels/harness/workload.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static bool set(const struct wg_option *option, const char *text)
{
    return wg_option_set(option, text, strlen(text));
}

static void sizes_are_cubes_or_boxes(void **state)
{
    (void)state;
    struct wg_extent size;
    const struct wg_option option = {"size", WG_OPTION_SIZE, &size, .least = 2, .most = 100};
    assert_true(set(&option, "7"));
    assert_int_equal(wg_extent_count(size), 343);
    assert_true(set(&option, "2x30x100"));
    assert_memory_equal(&size, &((struct wg_extent){2, 30, 100}), sizeof size);

    const char *const invalid[] = {"",     "1",       "101", "-4", "4x4",
                                   "4x4x", "4x4x4x4", "4.5", "x4", "99999999999999999999"};
    for (int i = 0; i < WG_LENGTH(invalid); i++)
        assert_false(set(&option, invalid[i]));
}

static void blocks_keep_to_the_limits_of_cuda(void **state)
{
    (void)state;
    struct wg_extent block;
    const struct wg_option option = {"block", WG_OPTION_BLOCK, .value = &block};
    assert_true(set(&option, "256x4"));
    assert_memory_equal(&block, &((struct wg_extent){256, 4, 1}), sizeof block);
    assert_false(set(&option, "256x4x2"));
    assert_false(set(&option, "1x1x65"));
    assert_false(set(&option, "0"));
}

static void choices_match_whole_words(void **state)
{
    (void)state;
    int choice;
    const struct wg_option option = {"pace", WG_OPTION_CHOICE, &choice, .choices = "slower|slow"};
    assert_true(set(&option, "slow"));
    assert_int_equal(choice, 1);
    assert_false(set(&option, "slo"));
    assert_false(set(&option, "slower|slow"));
}

static int width, height;
static char visited[64];

static void visit(int variant)
{
    size_t used = strlen(visited);
    snprintf(visited + used, sizeof visited - used, "%d:%dx%d ", variant, width, height);
}

static void a_sweep_visits_every_combination(void **state)
{
    (void)state;
    const struct wg_solver_variant variants[] = {
        {"a", "", false}, {"cpu", "", true}, {"b", "", false}};
    const struct wg_workload workload = {
        .variants = variants,
        .variant_count = WG_LENGTH(variants),
        .options = {{"width", WG_OPTION_COUNT, &width, .most = 9},
                    {"height", WG_OPTION_COUNT, &height, .most = 9}},
        .run = visit,
    };
    char *arguments[] = {"workload", "--height", "3,4", "--width=1,2"};
    assert_int_equal(wg_workload_main(&workload, WG_LENGTH(arguments), arguments), 0);
    assert_string_equal(visited, "0:1x3 0:1x4 0:2x3 0:2x4 2:1x3 2:1x4 2:2x3 2:2x4 ");
}

static void one_nan_fails_a_check(void **state)
{
    (void)state;
    double worst = wg_result_worst(wg_result_worst(0.5, NAN), 1);
    assert_false(wg_result_check("a NaN among the errors", worst, 0, 10));
    assert_true(wg_result_worst(1, -2) == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_cubes_or_boxes),
        cmocka_unit_test(blocks_keep_to_the_limits_of_cuda),
        cmocka_unit_test(choices_match_whole_words),
        cmocka_unit_test(a_sweep_visits_every_combination),
        cmocka_unit_test(one_nan_fails_a_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
