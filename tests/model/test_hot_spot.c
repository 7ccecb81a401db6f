/* The busiest slice of L2, from made-up samples of one request for each block. */
#include "model/traffic/usage.h"
#include "tests/base/testing.h"

enum { BLOCKS = 16, SLICE = 512, REQUESTS = 8000, FAR_APART = 1 << 20 };

/* The first `together` of the sampled blocks go to address 0, and the others `step` apart. */
static struct wg_hot_spot hot_spot_of(struct wg_site site, uint32_t sampled, uint32_t together,
                                      uint64_t step, struct wg_site_usage usage)
{
    struct wg_request requests[BLOCKS];
    struct wg_warp warps[BLOCKS];
    for (uint32_t i = 0; i < sampled; i++) {
        requests[i] = (struct wg_request){i < together ? 0 : step * i, 0, WG_AFFINE, .mask = 1};
        warps[i] = (struct wg_warp){i, 0, 0, i, 1, 1};
    }
    site.requests = site.sectors = REQUESTS;
    site.width_bytes = 4;
    struct wg_trace trace = {
        &site, 1, warps, sampled, .requests = requests, .request_count = sampled};
    return wg_find_hot_spot(&trace, &usage);
}

static double passes_of_atomics(uint32_t together, uint64_t step)
{
    struct wg_site site = {.access = WG_ACCESS_ATOMIC, .highest_address = step * BLOCKS - 1};
    return hot_spot_of(site, BLOCKS, together, step, (struct wg_site_usage){0}).passes;
}

UNIT(a_slice_that_few_blocks_share_still_gets_its_part_of_a_small_range)
{
    assert_near(passes_of_atomics(0, SLICE), (double)REQUESTS / BLOCKS, 1e-9);
}

UNIT(two_sampled_blocks_may_meet_by_chance)
{
    assert_true(passes_of_atomics(2, FAR_APART) < 1);
    assert_near(passes_of_atomics(6, FAR_APART), REQUESTS * (6.0 - 2) / BLOCKS, 1e-9);
    assert_near(passes_of_atomics(12, FAR_APART), REQUESTS * 12.0 / BLOCKS, 1e-9);
}

UNIT(a_total_that_the_sample_missed_is_known_by_its_address)
{
    struct wg_site site = {.access = WG_ACCESS_ATOMIC,
                           .lanes = 32ULL * REQUESTS,
                           .lowest_address = FAR_APART,
                           .highest_address = FAR_APART};
    assert_near(hot_spot_of(site, 0, 0, 0, (struct wg_site_usage){0}).passes, 32 * REQUESTS, 1e-9);
}

UNIT(only_loads_that_bypass_l1_wait_for_the_slice)
{
    for (unsigned bypasses = 0; bypasses < 2; bypasses++) {
        struct wg_site_usage usage = {.bypasses_l1 = bypasses};
        assert_int_equal(hot_spot_of((struct wg_site){0}, BLOCKS, BLOCKS, 0, usage).passes,
                         bypasses * REQUESTS);
    }
}

UNIT(a_store_of_one_word_takes_two_turns)
{
    struct wg_site_usage usage = {0};
    usage.flow.l2_write_sectors = usage.flow.l2_write_lines = usage.flow.l2_write_partial_lines =
        REQUESTS;
    struct wg_site site = {.access = WG_ACCESS_STORE};
    assert_near(hot_spot_of(site, BLOCKS, BLOCKS, 0, usage).stored_pairs, 2 * REQUESTS, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_that_few_blocks_share_still_gets_its_part_of_a_small_range),
        cmocka_unit_test(two_sampled_blocks_may_meet_by_chance),
        cmocka_unit_test(a_total_that_the_sample_missed_is_known_by_its_address),
        cmocka_unit_test(only_loads_that_bypass_l1_wait_for_the_slice),
        cmocka_unit_test(a_store_of_one_word_takes_two_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
