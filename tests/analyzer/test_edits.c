/* The words for the edit that a trial stands for. */
#include "tests/analyzer/program.h"

#include <string.h>

#include "analyzer/actions/edits.h"
#include "base/memory.h"

static bool advises(struct wg_trial_edit edit, const char *words)
{
    char text[] = "__global__ void sweep(int n, float *a, float *b, float *x)\n{\n}\n";
    struct wg_source source = {"sweep.cu", text, sizeof text - 1};
    struct wg_profile profile = {.sources = &source, .source_count = 1};
    struct wg_class class = {.geometry = {.grid = {64, 1, 1}, .block = {256, 1, 1}}};
    struct wg_kernel_report kernel = {
        .name = "sweep", .recorded = &class, .definition = {source.path, 1, NULL}};
    WG_AUTO_FREE char *advice = wg_edit_advice(&profile, &kernel, &edit);
    return strstr(advice, words);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_loading_ahead_names_its_arrays),
        cmocka_unit_test(test_loading_ahead_admits_to_more_loops),
        cmocka_unit_test(test_coarsening_leaves_the_edges_for_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
