/* Loads from a constant table, in code that nvcc made of `table[threadIdx.x * factor >> 24]`. */
#include "analyzer/dataflow/divergence.h"
#include "base/memory.h"
#include "tests/base/testing.h"

enum { LOAD = 4, LENGTH };

/* Returns 1 if the lanes are taken to agree. */
static double passes_with(uint32_t factor, uint64_t active_lanes)
{
    uint64_t code[LENGTH][2] = {
        {0x0000000000007919, 0x000e2e0000002100},                  /* S2R R0, SR_TID.X */
        {(uint64_t)factor << 32 | 0x00007824, 0x001fca00078e02ff}, /* IMAD R0, R0, factor */
        {0x00000018ff007819, 0x000fc80000011600},                  /* SHF.R R0, R0, 24 */
        {0x0000000200007819, 0x000fc800000006ff},                  /* SHF.L R0, R0, 2 */
        {0x00c0000000057b82, 0x000e640000000800},                  /* LDC R5, c[3][R0] */
    };
    struct wg_count counts[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        counts[i] = (struct wg_count){
            .offset = i * WG_INSTRUCTION_BYTES, .warps = 1, .threads = active_lanes};
    struct wg_kernel kernel = {.geometry.block = {256, 1, 1},
                               .architecture = 90,
                               .code = (unsigned char *)code,
                               .code_bytes = sizeof code,
                               .counts = counts,
                               .count_count = LENGTH};
    size_t count;
    WG_AUTO_FREE struct wg_divergence *found = wg_divergences_find(
        &(struct wg_kernel_analysis){
            .kernel = &kernel, .geometry = &kernel.geometry, .trace = &(struct wg_trace){0}},
        &count);
    assert_true(count == 0 || (count == 1 && found->offset == LOAD * WG_INSTRUCTION_BYTES));
    return count ? found->passes : 1;
}

UNIT(the_top_bits_of_a_hash_differ_but_not_those_of_an_index)
{
    assert_near(passes_with(0x9e3779b1, WG_LANES), 30, 0.1); /* Of 32 draws from 256 values. */
    assert_true(passes_with(12, WG_LANES) == 1);
}

UNIT(idle_lanes_ask_for_nothing)
{
    assert_true(passes_with(0x9e3779b1, 5) == 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_top_bits_of_a_hash_differ_but_not_those_of_an_index),
        cmocka_unit_test(idle_lanes_ask_for_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
