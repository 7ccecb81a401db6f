#include "analyzer/formats/ranks.h"
#include "analyzer/formats/todo_list.h"
#include "tests/base/testing.h"
#include "tests/formats/sample.h"

UNIT(orders_by_saving_and_not_by_time)
{
    WG_CLEANUP(sample_destroy) struct sample *sample = sample_create(3);
    sample_finding(sample, sample_kernel(sample, "longest", 500), "struct", WG_VERDICT_HARMLESS,
                   45);
    sample_finding(sample, sample_kernel(sample, "long", 300), "struct", WG_VERDICT_FIX, 40);
    sample_finding(sample, sample_kernel(sample, "short", 200), "struct", WG_VERDICT_FIX, 160);
    WG_CLEANUP(wg_todo_list_clear)
    struct wg_todo_list todo = wg_todo_list_make(sample_finish(sample));
    assert_int_equal(todo.task_count, 3);
    assert_int_equal(todo.fix_count, 2);
    assert_string_equal(todo.tasks[0].kernel->name, "short");
    assert_string_equal(todo.tasks[2].kernel->name, "longest");
    assert_float_equal(todo.saved_program_share, 0.2, 1e-6);
}

UNIT(prices_a_kernels_cures_together)
{
    WG_CLEANUP(sample_destroy) struct sample *sample = sample_create(1);
    struct wg_kernel_report *kernel = sample_kernel(sample, "both", 100);
    sample_finding(sample, kernel, "struct", WG_VERDICT_FIX, 2);
    sample_finding(sample, kernel, "struct", WG_VERDICT_FIX, 3)->access = WG_ACCESS_LOAD;
    kernel->predicted_fixed_us = 30;
    WG_CLEANUP(wg_todo_list_clear)
    struct wg_todo_list todo = wg_todo_list_make(sample_finish(sample));
    assert_int_equal(todo.tasks->item_count, 2);
    assert_float_equal(todo.tasks->saving.us, 70, 1e-6);
}

UNIT(gathers_the_launch_shapes_of_a_kernel)
{
    WG_CLEANUP(sample_destroy) struct sample *sample = sample_create(2);
    sample_finding(sample, sample_kernel(sample, "level", 80), "strided", WG_VERDICT_FIX, 40);
    struct wg_kernel_report *coarse = sample_kernel(sample, "level", 20);
    sample_finding(sample, coarse, "strided", WG_VERDICT_FIX, 5);
    sample_finding(sample, coarse, "narrow-block", WG_VERDICT_FIX, 5);
    WG_CLEANUP(wg_todo_list_clear)
    struct wg_todo_list todo = wg_todo_list_make(sample_finish(sample));
    assert_int_equal(todo.task_count, 1);
    assert_int_equal(todo.tasks->class_count, 2);
    assert_int_equal(todo.tasks->item_count, 2);
    assert_float_equal(todo.tasks->saved_program_share, 0.5, 1e-6);
}

UNIT(a_saving_is_a_bound_if_the_largest_one_is)
{
    for (int is_largest = 0; is_largest <= 1; is_largest++) {
        WG_CLEANUP(sample_destroy) struct sample *sample = sample_create(1);
        struct wg_kernel_report *kernel = sample_kernel(sample, "step", 100);
        struct wg_finding *spill =
            sample_finding(sample, kernel, "spill", WG_VERDICT_FIX, is_largest ? 60 : 20);
        spill->is_coalescing = false;
        spill->saving_is_bound = true;
        sample_finding(sample, kernel, "struct", WG_VERDICT_FIX, 40);
        kernel->predicted_fixed_us = 60;
        WG_CLEANUP(wg_todo_list_clear)
        struct wg_todo_list todo = wg_todo_list_make(sample_finish(sample));
        assert_int_equal(todo.saving_is_bound, is_largest);
    }
}

UNIT(sums_ranks_over_kernels)
{
    struct wg_rank_time times[][2] = {{{0, 1, 100}, {2, 1, 100}}, {{1, 1, 100}, {2, 3, 300}}};
    WG_CLEANUP(sample_destroy) struct sample *sample = sample_create(2);
    for (size_t i = 0; i < WG_COUNT(times); i++) {
        struct wg_class *recorded = sample_class(sample, sample_kernel(sample, "step", 1));
        recorded->ranks = times[i];
        recorded->rank_count = WG_COUNT(times[i]);
    }
    size_t count;
    WG_AUTO_FREE struct wg_rank_time *ranks = wg_ranks_total(sample_finish(sample), &count);
    assert_int_equal(count, 3);
    struct wg_balance balance = wg_ranks_balance(ranks, count);
    assert_int_equal(balance.slowest.rank, 2);
    assert_int_equal(balance.slowest.launches, 4);
    assert_float_equal(balance.imbalance, 1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orders_by_saving_and_not_by_time),
        cmocka_unit_test(prices_a_kernels_cures_together),
        cmocka_unit_test(gathers_the_launch_shapes_of_a_kernel),
        cmocka_unit_test(a_saving_is_a_bound_if_the_largest_one_is),
        cmocka_unit_test(sums_ranks_over_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
