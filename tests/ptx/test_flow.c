#include "tests/ptx/testing.h"

#include "base/mix.h"
#include "isa/ptx/congruence.h"

static void test_pointers_are_followed_out_of_a_closure(void **state)
{
    (void)state;
    struct parsed parsed = parse(dialects_ptx, "scopes");
    struct wg_ptx_flow *flow;
    require(wg_ptx_flow_create(parsed.code, (bool[]){false, true, false, true, false}, &flow));
    const struct wg_ptx_provenance *provenance = &flow->provenance;
    assert_int_equal(provenance->pointer_count, 2);
    assert_int_equal(provenance->offsets[1], 24);
    assert_int_equal(provenance->read.pointers, 2);
    assert_int_equal(provenance->written.pointers, 1);
    assert_true(provenance->read.variable);
    assert_false(provenance->read.foreign || provenance->written.foreign || provenance->escaped);
    assert_int_equal(flow->graph.loop_count, 2);
    struct wg_ptx_summary summary;
    require(wg_ptx_summarize(parsed.code, &summary));
    assert_false(summary.writes_others || summary.writes_passed || summary.reads_indices);
    wg_ptx_flow_destroy(flow);
    release(parsed);
}

static void test_the_unknown_is_taken_for_the_worst(void **state)
{
    (void)state;
    struct parsed parsed = parse(dialects_ptx, "indirect");
    struct wg_ptx_flow *flow;
    struct wg_ptx_summary summary;
    require(wg_ptx_flow_create(parsed.code, NULL, &flow));
    require(wg_ptx_summarize(parsed.code, &summary));
    assert_true(flow->provenance.written.foreign);
    assert_true(summary.writes_others && summary.effects & WG_PTX_COOPERATES);
    uint32_t branch = flow->graph.block_of[first_with(parsed.code, "brx")];
    assert_int_equal(flow->graph.blocks[branch].successor_count, 2);
    wg_ptx_flow_destroy(flow);
    release(parsed);
}

static void test_an_address_in_nested_loops(void **state)
{
    (void)state;
    struct parsed parsed = parse(dialects_ptx, "loops");
    struct wg_ptx_flow *flow;
    require(wg_ptx_flow_create(parsed.code, (bool[]){true}, &flow));
    assert_true(flow->graph.loops[0].innermost && flow->graph.loops[0].parent == 1);
    uint32_t at = first_with(parsed.code, "st.global");
    uint32_t arguments[] = {0, 0, 15};
    struct wg_ptx_launch launch = {(uint8_t *)arguments, flow->is_pointer, {1, 1, 1}, {1, 1, 1}};
    struct wg_ptx_values values;
    wg_ptx_values_build(&flow->ssa, &launch, &flow->arena, &values);
    const struct wg_polynomial *address =
        wg_ptx_term_value(&values, at, parsed.code->statements[at].terms);
    int64_t step;
    assert_true(wg_polynomial_is_constant(wg_ptx_loop_step(&values, 0, address), &step));
    assert_int_equal(step, 20);
    assert_null(wg_ptx_loop_step(&values, 1, address));
    /* Rows are 60 bytes apart, steps 20, and the array starts 4 bytes before the pointer. */
    struct wg_ptx_congruences congruences;
    wg_ptx_congruences_build(&values, 40, (int64_t[]){4}, &congruences);
    struct wg_congruence known = wg_ptx_congruence_of(&congruences, address);
    assert_int_equal(known.modulus, 20);
    assert_int_equal(known.residue, 12);
    wg_ptx_flow_destroy(flow);
    release(parsed);
}

static uint64_t evaluate(const struct wg_polynomial *polynomial)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < polynomial->count; i++) {
        uint64_t product = (uint64_t)polynomial->monomials[i].coefficient;
        for (int j = 0; j < WG_POLYNOMIAL_DEGREE && polynomial->monomials[i].atoms[j]; j++)
            product *= wg_mix32(polynomial->monomials[i].atoms[j]);
        sum += product;
    }
    return sum;
}

static void test_polynomials_agree_with_numbers(void **state)
{
    (void)state;
    WG_CLEANUP(wg_arena_clear) struct wg_arena *arena = NULL;
    const struct wg_polynomial *pool[8];
    unsigned kept = 0;
    for (uint32_t i = 0; i < 4000; i++) {
        uint32_t dice = wg_mix32(i) >> 8;
        const struct wg_polynomial *result = NULL;
        if (i >= WG_COUNT(pool) && dice % 4) {
            const struct wg_polynomial *a = pool[dice / 4 % 8], *b = pool[dice / 32 % 8];
            bool adds = dice % 4 > 1;
            result =
                adds ? wg_polynomial_add(&arena, a, -3, b) : wg_polynomial_multiply(&arena, a, b);
            kept += result != NULL;
            if (result)
                assert_int_equal(evaluate(result),
                                 adds ? evaluate(a) - 3 * evaluate(b) : evaluate(a) * evaluate(b));
        }
        pool[i % 8] = result ? result : wg_polynomial_atom(&arena, dice / 256 % 5);
    }
    assert_true(kept > 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pointers_are_followed_out_of_a_closure),
        cmocka_unit_test(test_the_unknown_is_taken_for_the_worst),
        cmocka_unit_test(test_an_address_in_nested_loops),
        cmocka_unit_test(test_polynomials_agree_with_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
