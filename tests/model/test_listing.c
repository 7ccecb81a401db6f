/* What a kernel's listing says that the model leaves out. */
#include "model/timing/kernel_listing.h"
#include "tests/base/testing.h"

enum { LENGTH = 4 };

/* LDG.STRONG.SYS, ISETP, a branch back to the load, EXIT: `while (*flag == 0)` on sm_90. */
static const uint64_t SPIN[LENGTH][2] = {{0x0000000402007981, 0x000ea4000c1f5900},
                                         {0x000000ff0000720c, 0x004fda0003f05270},
                                         {0xfffffffc00f48947, 0x000fea000383ffff},
                                         {0x000000000000794d, 0x000fea0003800000}};
/* FADD, no instruction at all, FADD, EXIT. */
static const uint64_t STRANGE[LENGTH][2] = {{0x7221}, {0x71ff}, {0x7221}, {0x794d}};

/* MOV, CALL.ABS, MOV, EXIT. */
static const uint64_t CALLER[LENGTH][2] = {{0x7802}, {0x7343}, {0x7802}, {0x794d}};

static const char *unmodelled(const uint64_t code[LENGTH][2], uint32_t architecture,
                              uint64_t runs_of_second)
{
    struct wg_count counts[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        counts[i] =
            (struct wg_count){i * WG_INSTRUCTION_BYTES, .warps = i == 1 ? runs_of_second : 1000,
                              .threads = runs_of_second};
    struct wg_listing listing =
        wg_listing_create(&(struct wg_kernel){.architecture = architecture,
                                              .code = (const unsigned char *)code,
                                              .code_bytes = sizeof SPIN,
                                              .counts = counts,
                                              .count_count = LENGTH,
                                              .trace = &(struct wg_trace){0}});
    free(listing.steps);
    return listing.unmodelled ? listing.unmodelled : "";
}

UNIT(a_spin_without_a_yield_is_named)
{
    assert_string_equal(unmodelled(SPIN, 90, 1000), "spin-waits");
}

UNIT(unknown_instructions_are_named_if_they_run_often)
{
    assert_string_equal(unmodelled(STRANGE, 90, 30), "unknown machine instructions");
    assert_string_equal(unmodelled(STRANGE, 90, 3), "");
    assert_string_equal(unmodelled(STRANGE, 130, 0), "unknown machine instructions");
}

UNIT(a_call_of_the_driver_s_functions_is_named_if_it_is_made)
{
    assert_string_equal(unmodelled(CALLER, 90, 1), "functions outside its own code");
    assert_string_equal(unmodelled(CALLER, 90, 0), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spin_without_a_yield_is_named),
        cmocka_unit_test(unknown_instructions_are_named_if_they_run_often),
        cmocka_unit_test(a_call_of_the_driver_s_functions_is_named_if_it_is_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
