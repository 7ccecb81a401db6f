/* The words for the edit that a trial stands for. */
#include "tests/analyzer/program.h"

#include <string.h>

#include "analyzer/actions/edits.h"
#include "base/memory.h"

static bool advises_for(struct wg_trial trial, const char *words)
{
    char text[] = "__global__ void sweep(int n, float *a, float *b, float *x)\n{\n}\n";
    struct wg_source source = {"sweep.cu", text, sizeof text - 1};
    struct wg_profile profile = {.sources = &source, .source_count = 1};
    struct wg_class class = {.geometry = {.grid = {64, 1, 1}, .block = {256, 1, 1}}};
    struct wg_kernel_report kernel = {
        .name = "sweep", .recorded = &class, .definition = {source.path, 1, NULL}};
    WG_AUTO_FREE char *advice = wg_edit_advice(&profile, &kernel, &trial);
    return strstr(advice, words);
}

static bool advises(struct wg_trial_edit edit, const char *words)
{
    return advises_for((struct wg_trial){.edit = edit}, words);
}

static void test_loading_ahead_names_its_arrays(void **state)
{
    (void)state;
    struct wg_trial_edit edit = {.cures = WG_CURE(LOAD_AHEAD), .ahead_steps = 8};
    assert_true(advises(edit, "8 steps into local arrays"));
    edit.ahead_parameters = 1 << 1 | 1 << 3;
    assert_true(advises(edit, "8 steps from 'a' and 'x' into local arrays"));
}

static void test_loading_ahead_admits_to_more_loops(void **state)
{
    (void)state;
    struct wg_trial_edit edit = {
        .cures = WG_CURE(LOAD_AHEAD), .loops = {{"sweep.cu", 2}, {"sweep.cu", 5}}, .loop_count = 2};
    assert_true(advises(edit, "loops at lines 2 and 5 by"));
    edit.has_more_loops = true;
    assert_true(advises(edit, "loops at lines 2, 5 and the other innermost ones"));
}

static void test_coarsening_leaves_the_edges_for_last(void **state)
{
    (void)state;
    struct wg_trial_edit edit = {.cures = WG_CURE(COARSEN), .coarsen_factor = 4, .coarsen_axis = 1};
    assert_true(advises(edit, "work of 4, blockDim.y apart"));
    assert_true(advises(edit, "After a __syncwarp(), run the old code"));
}

static void test_early_loads_get_registers_to_spare(void **state)
{
    (void)state;
    struct wg_trial trial = {.edit = {.cures = WG_CURE(COARSEN), .coarsen_factor = 4},
                             .registers = 34};
    assert_true(advises_for(trial, "took 34 registers"));
    assert_true(advises_for(trial, "room with __maxnreg__(64)"));
    assert_true(advises_for(trial, "asm volatile(\"\" ::: \"memory\") after the loads"));
    trial.registers = 126;
    assert_true(advises_for(trial, "room with __maxnreg__(128)"));
    memcpy(trial.edit.block, (uint32_t[]){32, 32, 1}, sizeof trial.edit.block);
    assert_false(advises_for(trial, "room")); /* Such blocks would not launch. */
    trial.registers = 34;
    trial.edit.cures |= WG_CURE(REGISTERS);
    assert_false(advises_for(trial, "room"));
}

static void test_a_transposition_says_what_an_element_is(void **state)
{
    (void)state;
    struct wg_program_layout layout = {
        {.cure = WG_TRIAL_STRUCT_OF_ARRAYS, .record_bytes = 8192, .field_bytes = 8}, true};
    WG_AUTO_FREE char *advice = wg_layout_advice(&layout, "'f'");
    expect_text(advice, "elements of 8 bytes, element k of row r goes from r * 1024 + k");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_loading_ahead_names_its_arrays),
        cmocka_unit_test(test_loading_ahead_admits_to_more_loops),
        cmocka_unit_test(test_coarsening_leaves_the_edges_for_last),
        cmocka_unit_test(test_early_loads_get_registers_to_spare),
        cmocka_unit_test(test_a_transposition_says_what_an_element_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
