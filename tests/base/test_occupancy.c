#include "base/occupancy.h"
#include "tests/base/testing.h"

static const struct wg_device HOPPER = {.architecture = 90,
                                        .sm_count = 132,
                                        .warps_per_sm = 64,
                                        .blocks_per_sm = 32,
                                        .registers_per_sm = 65536,
                                        .shared_bytes_per_sm = 233472,
                                        .reserved_shared_bytes_per_block = 1024};

static uint32_t on_hopper(uint32_t threads, uint32_t registers, uint32_t shared_bytes)
{
    return wg_resident_blocks(&HOPPER, &(struct wg_geometry){.block = {threads, 1, 1},
                                                             .registers = registers,
                                                             .shared_bytes = shared_bytes});
}

UNIT(each_limit_binds_in_turn)
{
    assert_int_equal(on_hopper(256, 32, 0), 8);
    assert_int_equal(on_hopper(32, 16, 0), 32);
    assert_int_equal(on_hopper(256, 33, 0), 6);
    assert_int_equal(on_hopper(128, 72, 0), 7);
    assert_int_equal(on_hopper(256, 32, 48 << 10), 4);
    assert_int_equal(on_hopper(100, 32, 0), 16);
}

UNIT(a_block_that_does_not_fit_gives_zero)
{
    assert_int_equal(on_hopper(1024, 65, 0), 0);
    assert_int_equal(on_hopper(32, 16, 228 << 10), 0);
    assert_int_equal(on_hopper(0, 16, 0), 0);
}

UNIT(turing_allots_shared_memory_in_256_bytes)
{
    const struct wg_device turing = {
        .architecture = 75, .warps_per_sm = 32, .blocks_per_sm = 16, .shared_bytes_per_sm = 65536};
    assert_int_equal(wg_resident_blocks(
                         &turing, &(struct wg_geometry){.block = {32, 1, 1}, .shared_bytes = 4900}),
                     12);
}

UNIT(only_a_carveout_that_the_program_chose_limits_blocks)
{
    struct wg_geometry launch = {.grid = {10000, 1, 1},
                                 .block = {256, 1, 1},
                                 .shared_bytes = 8192,
                                 .carveout_bytes = 100 << 10};
    assert_false(wg_carveout_was_chosen(&HOPPER, launch));
    launch.carveout_bytes = 32 << 10;
    assert_true(wg_carveout_was_chosen(&HOPPER, launch));
    assert_int_equal(wg_resident_blocks(&HOPPER, &launch), 8);
    launch.is_carveout_fixed = true;
    assert_int_equal(wg_resident_blocks(&HOPPER, &launch), 3);
    launch.shared_bytes = 40 << 10;
    assert_int_equal(wg_resident_blocks(&HOPPER, &launch), 1);
    launch.grid[0] = 100;
    assert_false(wg_carveout_was_chosen(&HOPPER, launch));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_limit_binds_in_turn),
        cmocka_unit_test(a_block_that_does_not_fit_gives_zero),
        cmocka_unit_test(turing_allots_shared_memory_in_256_bytes),
        cmocka_unit_test(only_a_carveout_that_the_program_chose_limits_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
