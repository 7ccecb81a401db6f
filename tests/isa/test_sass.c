/* The encodings and what they mean are those that nvdisasm -hex prints. */
#include "isa/operands.h"
#include "isa/sass.h"
#include "isa/spin.h"
#include "tests/base/testing.h"

static struct wg_instruction decode(uint64_t low, uint64_t high, uint32_t architecture)
{
    return wg_instruction_decode((const unsigned char *)(uint64_t[]){low, high}, architecture);
}

UNIT(a_load_sets_a_scoreboard_and_its_user_waits_for_it)
{
    struct wg_instruction load = decode(0x000000080a0c7981, 0x000ea2000c1e1b00, 90);
    struct wg_instruction dfma = decode(0x3ff800000c12782b, 0x004fe20000000012, 90);
    assert_int_equal(load.unit, WG_UNIT_MEMORY);
    assert_int_equal(load.result_scoreboard, 2);
    assert_int_equal(load.operand_scoreboard, WG_NO_SCOREBOARD);
    assert_int_equal(dfma.unit, WG_UNIT_FP64);
    assert_int_equal(dfma.awaited_scoreboards, 1 << 2);
    assert_int_equal(decode(0x0000000e0e0e722b, 0x000fd0000000000e, 90).stall_cycles, 8);
}

UNIT(a_float_twin_takes_half_the_stall_and_a_double_root_is_known_by_its_seed)
{
    uint64_t dfma[] = {0x0000000e0e0e722b, 0x000fd0000000000e};
    uint64_t rsq64h[] = {0x0000001b00097308, 0x000e220000001c00};
    uint64_t rcp[] = {0x0000000300007308, 0x008e300000001000};
    assert_true(wg_instruction_to_float((unsigned char *)dfma));
    assert_int_equal(decode(dfma[0], dfma[1], 90).unit, WG_UNIT_FP32);
    assert_int_equal(decode(dfma[0], dfma[1], 90).stall_cycles, 4);
    assert_false(wg_instruction_to_float((unsigned char *)rsq64h));
    assert_true(wg_operands_decode((unsigned char *)rsq64h).seeds_double);
    assert_false(wg_operands_decode((unsigned char *)rcp).seeds_double);
}

UNIT(only_strong_loads_bypass_l1)
{
    assert_false(decode(0x0000000808077981, 0x000ea2000c1e9900, 90).bypasses_l1);
    assert_true(decode(0x0000240808197981, 0x008ee8000c1ef900, 90).bypasses_l1);
    assert_true(decode(0x000034080a1d7981, 0x000ea8000c1f5900, 90).bypasses_l1);
}

UNIT(branches_have_two_encodings)
{
    assert_int_equal(decode(0x0000039000008947, 0x000fea0003800000, 80).jump, 0x390 / 16);
    assert_int_equal(decode(0xfffffcb000008947, 0x000fea000383ffff, 80).jump, -0x350 / 16);
    assert_int_equal(decode(0x0000000400008947, 0x000fec0003800000, 90).jump, 0x400 / 16);
    assert_int_equal(decode(0xfffffffc00248947, 0x000ff4000383ffff, 90).jump, -0x370 / 16);
    assert_true(decode(0xfffffffc00248947, 0x000ff4000383ffff, 90).is_conditional);
}

UNIT(a_fence_has_a_scope_and_a_return_goes_through_the_address_unit)
{
    assert_false(decode(0x7992, 0x000fec0000000000, 90).fences_device);
    assert_true(decode(0x7992, 0x000fec0000002000, 90).fences_device);
    assert_false(decode(0x7992, 0x000fec0000008000, 90).fences_device);
    assert_int_equal(decode(0x7950, 0x000fea0003c3ffff, 90).address_passes, 2);
    assert_true(decode(0x7344, 0x000fea0003c3ffff, 90).is_indirect);
    assert_false(decode(0x7944, 0x000fea0003c00000, 90).is_indirect);
}

UNIT(what_no_table_has_is_unknown)
{
    assert_int_equal(decode(0x00000000000071ff, 0x000fc00000000000, 90).unit, WG_UNIT_UNKNOWN);
    assert_int_equal(decode(0x000000080a0c7981, 0x000ea2000c1e1b00, 130).unit, WG_UNIT_UNKNOWN);
    assert_int_equal(decode(0xfe0000040404797e, 0x004ea20008121908, 90).unit, WG_UNIT_UNKNOWN);
    assert_int_equal(decode(0xfe0000040404797e, 0x004ea20008121908, 100).access_bytes, 32);
    assert_int_equal(wg_instruction_at((unsigned char[20]){2}, 20, 16, 90).unit, WG_UNIT_UNKNOWN);
}

UNIT(any_bytes_decode_to_a_possible_instruction)
{
    uint32_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        unsigned char code[4 * WG_INSTRUCTION_BYTES];
        for (size_t at = 0; at < sizeof code; at++)
            code[at] = random_below(&seed, 256);
        uint32_t architecture = random_below(&seed, 140);
        struct wg_instruction instruction = wg_instruction_decode(code, architecture);
        assert_in_range(instruction.unit, 0, WG_UNIT_COUNT - 1);
        assert_in_range(instruction.access_bytes, instruction.unit == WG_UNIT_MEMORY, 32);
        assert_false(architecture >= 130 && wg_is_spin_wait(code, 4, architecture));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_sets_a_scoreboard_and_its_user_waits_for_it),
        cmocka_unit_test(a_float_twin_takes_half_the_stall_and_a_double_root_is_known_by_its_seed),
        cmocka_unit_test(only_strong_loads_bypass_l1),
        cmocka_unit_test(branches_have_two_encodings),
        cmocka_unit_test(a_fence_has_a_scope_and_a_return_goes_through_the_address_unit),
        cmocka_unit_test(what_no_table_has_is_unknown),
        cmocka_unit_test(any_bytes_decode_to_a_possible_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
