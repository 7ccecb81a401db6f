/* What each cure refuses, and how it describes its edit. */
#include <setjmp.h>
#include <string.h>

#include "tests/cures/cases.h"

#include <cmocka.h>

#include "replay/cures/cure.h"

#define BIT(cure) WG_TRIAL_BIT(WG_TRIAL_##cure)
#define SHAPE(x, y) ((struct wg_recipe){BIT(BLOCK_SHAPE), .block = {x, y, 1}})

static const struct wg_recipe restricted = {.cures = BIT(RESTRICT)};
static const struct wg_recipe ahead = {BIT(LOAD_AHEAD), .ahead_steps = 8};
static const struct wg_recipe planes = {BIT(STRUCT_OF_ARRAYS), .layouts = 1};

static struct wg_trial_edit edit_of(const char *name, bool measures, struct wg_recipe recipe)
{
    struct fixture *fixture = fixture_create(name, measures);
    struct wg_candidate candidate;
    require(wg_candidate_build(fixture->target, &recipe, &candidate));
    wg_candidate_clear(&candidate);
    fixture_destroy(fixture);
    return candidate.edit;
}

static void assert_refused(const char *name, bool measures, struct wg_recipe recipe,
                           const char *words)
{
    struct fixture *fixture = fixture_create(name, measures);
    struct wg_candidate candidate;
    struct wg_error *error = wg_candidate_build(fixture->target, &recipe, &candidate);
    if (!error || !strstr(error->message, words))
        fail_msg("%s: expected '%s', got '%s'", name, words, error ? error->message : "");
    wg_error_destroy(error);
    wg_candidate_clear(&candidate);
    fixture_destroy(fixture);
}

static void test_restrict_needs_arrays_that_do_not_overlap(void **state)
{
    (void)state;
    assert_refused("overlapping", true, restricted, "overlap");
    assert_refused("one_allocation", false, restricted, "overlap");
    assert_int_equal(edit_of("one_allocation", true, restricted).pointer_count, 2);
    assert_refused("indirect", false, restricted, "not among its arguments");
    assert_refused("in_place", false, restricted, "would not change");
}

static void test_restrict_names_pointers_inside_structs(void **state)
{
    (void)state;
    struct wg_trial_edit edit = edit_of("records", false, restricted);
    assert_int_equal(edit.pointer_count, 2);
    assert_memory_equal(&edit.pointers[0], (&(struct wg_trial_pointer){1, 8, 16, true, true}),
                        sizeof *edit.pointers);
    assert_memory_equal(&edit.pointers[1], (&(struct wg_trial_pointer){1, 16, 24, true, false}),
                        sizeof *edit.pointers);
    assert_false(edit_of("calling", false, restricted).pointers[1].read_only);
}

static void test_restrict_keeps_sums_in_registers(void **state)
{
    (void)state;
    struct fixture *fixture = fixture_create("two_sums", false);
    struct machine before = fixture_run(fixture, &(struct wg_recipe){0}),
                   after = fixture_run(fixture, &restricted);
    assert_int_equal(before.stores, 60 * (2 + 2 * 37));
    assert_in_range(after.stores, 60 * 2, 60 * 6);
    assert_in_range(after.loads, 60 * 37, 60 * (37 + 6));
    free(before.memory);
    free(after.memory);
    fixture_destroy(fixture);
}

static void test_shapes_need_threads_that_work_alone(void **state)
{
    (void)state;
    assert_refused("tiled", false, SHAPE(64, 1), "shared memory");
    assert_refused("shuffled", false, SHAPE(64, 1), "warp operations");
    assert_refused("calling", false, SHAPE(64, 1), "thread's indices");
    assert_refused("bounded", false, SHAPE(256, 1), "__launch_bounds__");
}

static void test_shapes_say_what_else_must_change(void **state)
{
    (void)state;
    struct wg_trial_edit checked = edit_of("stencil", false, SHAPE(8, 8));
    assert_false(checked.rewrites_indices || checked.adds_guard);
    assert_memory_equal(checked.grid, ((uint32_t[]){3, 3, 1}), sizeof checked.grid);
    assert_true(edit_of("vectors", false, SHAPE(64, 1)).adds_guard);
    assert_true(edit_of("fixed_block", false, SHAPE(24, 2)).rewrites_indices);
    assert_true(edit_of("block_per_row", false, SHAPE(24, 1)).rewrites_indices);
    assert_false(edit_of("grid_stride", false, SHAPE(50, 1)).rewrites_indices);
    struct wg_recipe more_threads = {BIT(BLOCK_SHAPE), .block = {20, 1, 1}, .grid_factor = 4};
    assert_int_equal(edit_of("grid_stride", false, more_threads).grid[0], 20);
    assert_refused("partial_sums", false, more_threads, "grid-stride");
}

static void test_swap_finds_a_split_index(void **state)
{
    (void)state;
    struct fixture *fixture = fixture_create("split_index", false);
    struct wg_recipes recipes = {0};
    require(wg_rewrite_swap_axes.propose(fixture->target, &(struct wg_recipe){0}, &recipes));
    assert_int_equal(recipes.count, 1);
    assert_int_equal(recipes.items[0].split_extent, 7);
    free(recipes.items);
    fixture_destroy(fixture);
}

static void test_loads_go_ahead_only_of_other_stores(void **state)
{
    (void)state;
    assert_refused("overlapping", true, ahead, "made early");
    assert_refused("leading", false, ahead, "made early");
    assert_int_equal(edit_of("lagging", false, ahead).ahead_steps, 8);
    assert_refused("search", false, ahead, "made early");
    struct wg_trial_edit edit = edit_of("column_sums", false, ahead);
    assert_int_equal(edit.loop_count, 1);
    assert_non_null(strstr(edit.loops[0].file, "kernels.cu"));
    assert_int_equal(edit.loops[0].line, 9);
    struct wg_recipe both = {BIT(RESTRICT) | BIT(LOAD_AHEAD), .ahead_steps = 8};
    assert_int_equal(edit_of("column_sums", false, both).loops[0].line, 9);
    assert_int_equal(edit_of("gather_some", false, ahead).ahead_steps, 8);
    assert_int_equal(edit_of("in_place", false, ahead).ahead_steps, 8);
}

static void test_loading_ahead_names_its_arrays_and_loops(void **state)
{
    (void)state;
    assert_int_equal(edit_of("column_sums", false, ahead).ahead_parameters, WG_BIT(0) | WG_BIT(1));
    assert_int_equal(edit_of("gather_some", false, ahead).ahead_parameters, WG_BIT(0));
    assert_false(edit_of("column_sums", false, ahead).has_more_loops);
    assert_true(edit_of("five_loops", false, ahead).has_more_loops);
}

static unsigned loads_before(const struct wg_ptx_code *code, const char *operation)
{
    unsigned loads = 0;
    for (const struct wg_ptx_statement *at = code->statements; !wg_ptx_is(at, operation); at++)
        loads += at->text && strstr(at->text, "ld.global");
    return loads;
}

static void test_no_division_stands_between_early_loads(void **state)
{
    (void)state;
    struct fixture *fixture = fixture_create("quotients", false);
    struct wg_candidate candidate;
    require(wg_candidate_build(fixture->target, &ahead, &candidate));
    assert_int_equal(loads_before(candidate.code, "div"), 8);
    wg_candidate_clear(&candidate);
    fixture_destroy(fixture);
}

static void test_the_advised_fence_keeps_loads_ahead_under_this_nvcc(void **state)
{
    (void)state;
    struct fixture *fixture = fixture_create("fenced", false);
    assert_int_equal(loads_before(fixture->target->code, "div"), 8);
    fixture_destroy(fixture);
}

static void test_a_batch_has_the_steps_that_its_edit_names(void **state)
{
    (void)state;
    struct fixture *fixture = fixture_create("neighbours", false);
    struct wg_candidate candidate;
    require(wg_candidate_build(fixture->target, &ahead, &candidate));
    assert_in_range(loads_before(candidate.code, "st"), 2 * ahead.ahead_steps,
                    3 * ahead.ahead_steps);
    wg_candidate_clear(&candidate);
    fixture_destroy(fixture);
}

static void test_layouts_need_every_access_in_sight(void **state)
{
    (void)state;
    assert_refused("either", false, planes, "both this array and another");
    assert_refused("calling", false, planes, "passed to a function");
    assert_refused("fixed_block", false, (struct wg_recipe){BIT(STRUCT_OF_ARRAYS), .layouts = 2},
                   "span fields");
    assert_int_equal(edit_of("one_allocation", true, planes).layouts[0].array_bytes, 8192);
}

static void test_registers_go_through_launch_bounds(void **state)
{
    (void)state;
    struct wg_recipe recipe = {BIT(REGISTERS), .register_limit = 64};
    assert_int_equal(edit_of("vectors", false, recipe).bound_threads, 0);
    struct wg_trial_edit edit = edit_of("bounded", false, recipe);
    assert_int_equal(edit.bound_threads, 128);
    assert_int_equal(edit.bound_blocks, 8);
}

static void test_without_ptx_only_the_launch_changes(void **state)
{
    (void)state;
    struct fixture *fixture = fixture_create("block_per_row", false);
    wg_target_drop_code(fixture->target, "no PTX");
    struct wg_recipe shifted = {BIT(PAD), .layouts = 1}, shape = SHAPE(24, 1),
                     uneven = SHAPE(32, 1);
    assert_true(wg_recipe_is_feasible(fixture->target, &shifted));
    assert_true(wg_recipe_is_feasible(fixture->target, &shape));
    assert_false(wg_recipe_is_feasible(fixture->target, &uneven));
    assert_false(wg_recipe_is_feasible(fixture->target, &restricted));
    fixture->target->launch.machine_code_cooperates = true;
    assert_false(wg_recipe_is_feasible(fixture->target, &shape));
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_restrict_needs_arrays_that_do_not_overlap),
        cmocka_unit_test(test_restrict_names_pointers_inside_structs),
        cmocka_unit_test(test_restrict_keeps_sums_in_registers),
        cmocka_unit_test(test_shapes_need_threads_that_work_alone),
        cmocka_unit_test(test_shapes_say_what_else_must_change),
        cmocka_unit_test(test_swap_finds_a_split_index),
        cmocka_unit_test(test_loads_go_ahead_only_of_other_stores),
        cmocka_unit_test(test_loading_ahead_names_its_arrays_and_loops),
        cmocka_unit_test(test_no_division_stands_between_early_loads),
        cmocka_unit_test(test_the_advised_fence_keeps_loads_ahead_under_this_nvcc),
        cmocka_unit_test(test_a_batch_has_the_steps_that_its_edit_names),
        cmocka_unit_test(test_layouts_need_every_access_in_sight),
        cmocka_unit_test(test_registers_go_through_launch_bounds),
        cmocka_unit_test(test_without_ptx_only_the_launch_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
