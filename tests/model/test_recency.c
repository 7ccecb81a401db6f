#include "model/traffic/l2_history.h"
#include "model/traffic/recency.h"
#include "tests/base/testing.h"

UNIT(distances_equal_those_of_a_plain_list)
{
    enum { KEYS = 60, USES = 3000 };
    uint32_t used_at[KEYS] = {0}, bytes[KEYS] = {0}, seed = 3;
    struct wg_recency recency = wg_recency_create(USES, USES);
    for (uint32_t now = 1; now <= USES; now++) {
        uint32_t key = random_below(&seed, KEYS);
        int wanted = used_at[key] ? 0 : -1;
        for (uint32_t other = 0; used_at[key] && other < KEYS; other++)
            wanted += used_at[other] > used_at[key] ? bytes[other] : 0;
        uint32_t entry = wg_recency_entry(&recency, (uint64_t)key << 33);
        assert_int_equal((int)wg_recency_distance(&recency, entry), wanted);
        used_at[key] = now;
        bytes[key] = 4 * random_below(&seed, 33);
        wg_recency_use(&recency, entry, bytes[key]);
    }
    wg_recency_destroy(&recency);
}

UNIT(survival_falls_through_one_half_at_capacity)
{
    assert_true(wg_survival(10, 100, 8) == 1);
    assert_near(wg_survival(100, 100, 8), 0.5, 1e-6);
    assert_true(wg_survival(300, 100, 8) < 1e-3);
}

UNIT(history_counts_memory_once_however_often_it_was_touched)
{
    const struct wg_recent_span extents[] = {
        {0, 1000, 1000, 0, false}, {0, 1000, 1000, 1, false}, {5000, 7000, 500, 2, false}};
    struct wg_l2_history history = wg_l2_history_create(extents, WG_COUNT(extents));
    assert_int_equal(wg_l2_history_find(&history, 10), 0);
    assert_int_equal(wg_l2_history_find(&history, 6000), 2);
    assert_int_equal(wg_l2_history_find(&history, 1000), 3);
    assert_near(wg_l2_history_distance(&history, 2, 0), 1500, 1e-6);
    assert_near(wg_l2_history_distance(&history, 2, 1), 1000, 1e-6);
    free(history.spans);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_equal_those_of_a_plain_list),
        cmocka_unit_test(survival_falls_through_one_half_at_capacity),
        cmocka_unit_test(history_counts_memory_once_however_often_it_was_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
