/* The limits on snapshots: in time, and in the host's memory. */
#include "collector/snapshot/budget.h"
#include "record/host_memory.h"
#include "tests/base/testing.h"

UNIT(a_job_has_what_its_control_groups_leave)
{
    assert_int_equal(wg_host_memory_available(WG_TESTS_DIR "/collector/hosts/slurm"), 6000);
    assert_int_equal(wg_host_memory_available(WG_TESTS_DIR "/collector/hosts/old"), 5000);
}

UNIT(only_kernels_that_matter_go_past_the_usual_budget)
{
    struct wg_budget budget = {.elapsed_s = 20, .spent_s = 3, .replays = 60, .max_replays = 128};
    assert_false(wg_budget_allows(&budget, true, false));
    assert_true(wg_budget_allows(&budget, true, true));
    budget.spent_s = 10;
    assert_false(wg_budget_allows(&budget, true, true));
    budget.elapsed_s = 200;
    assert_true(wg_budget_allows(&budget, true, false));
    budget.fixed_s = 5;
    assert_false(wg_budget_allows(&budget, true, true));
}

UNIT(long_kernels_together_cost_little_more_than_the_budget)
{
    enum { BLOCKS = 1 << 20, KERNELS = 20 };
    struct wg_budget budget = {.elapsed_s = 20};
    assert_int_equal(wg_budget_blocks(&budget, 4e-3, BLOCKS, 1000), 0);
    for (int i = 0; i < KERNELS; i++) {
        uint64_t blocks = wg_budget_blocks(&budget, 0.5, BLOCKS, 1000);
        assert_in_range(blocks, 1000, BLOCKS / 2);
        budget.spent_s += wg_budget_cost_s(0.5) * (double)blocks / BLOCKS;
    }
    assert_true(budget.spent_s < 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_has_what_its_control_groups_leave),
        cmocka_unit_test(only_kernels_that_matter_go_past_the_usual_budget),
        cmocka_unit_test(long_kernels_together_cost_little_more_than_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
