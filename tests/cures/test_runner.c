/* The runner, on a fake GPU. */
#include <setjmp.h>
#include <string.h>

#include "tests/cures/cases.h"

#include <cmocka.h>

#include "replay/trials/assembler.h"
#include "replay/trials/trials.h"
#include "tests/cures/fake_gpu.h"

#define BIT(cure) WG_TRIAL_BIT(WG_TRIAL_##cure)

struct run {
    const char *name, *faults_on, *idles_on, *too_large_on;
    bool without_ptx, without_time, is_steady, is_full;
    struct wg_trial *trials;
    size_t count;
    bool is_announced;
};

static void starting(const struct wg_trial *if_lost, void *context)
{
    ((struct run *)context)->is_announced = if_lost;
}

static void finished(const struct wg_trial *trial, void *context)
{
    struct run *run = context;
    assert_true(run->is_announced || trial->result == WG_TRIAL_UNTRIED);
    run->is_announced = false;
    for (size_t i = 0; i < run->count; i++)
        assert_int_not_equal(run->trials[i].key, trial->key);
    *WG_APPEND(run->trials, run->count) = *trial;
}

/* One replay process. Gives what wg_run_trials does. */
static bool run_process(struct run *run)
{
    struct fixture *fixture = fixture_create(run->name, false);
    const struct launch_case *given = fixture->launch;
    WG_AUTO_FREE char *ptx = wg_ptx_code_print(fixture->target->code);
    fake_gpu =
        (struct fake_gpu){.machine = run->is_steady ? fixture_run(fixture, &(struct wg_recipe){0})
                                                    : fixture_machine(fixture),
                          .next_free = BASE + 2 * ARRAYS * ARRAY_BYTES,
                          .kernel = given->kernel,
                          .faults_on = run->faults_on,
                          .idles_on = run->idles_on,
                          .too_large_on = run->too_large_on};
    if (run->is_full)
        fake_gpu.machine.bytes = 2 * ARRAYS * ARRAY_BYTES + 4096;
    memcpy(fake_gpu.machine.memory + ARRAYS * ARRAY_BYTES, fake_gpu.machine.memory,
           ARRAYS * ARRAY_BYTES);
    struct wg_trial_allocation allocations[ARRAYS];
    for (uint64_t i = 0; i < ARRAYS; i++)
        allocations[i] = (struct wg_trial_allocation){BASE + i * ARRAY_BYTES, ARRAY_BYTES,
                                                      BASE + (ARRAYS + i) * ARRAY_BYTES};
    struct wg_trial_launch launch = {.function = (CUfunction)ptx,
                                     .name = given->kernel,
                                     .arguments = given->arguments,
                                     .argument_bytes = sizeof given->arguments,
                                     .allocations = allocations,
                                     .allocation_count = ARRAYS,
                                     .cubin = ptx,
                                     .cubin_bytes = strlen(ptx) + 1,
                                     .image = run->without_ptx ? NULL : ptx,
                                     .image_bytes = strlen(ptx)};
    struct wg_cubin_image cubin = {0};
    if (run->without_ptx) { /* The runner then looks into the machine code. */
        struct wg_assembler assembler = wg_assembler_for(WG_TOOLS "/ptxas", 80, "", NULL, 0);
        require(wg_assemble(&assembler, ptx, 60, &cubin));
        launch.cubin = cubin.bytes;
        launch.cubin_bytes = cubin.size;
    }
    memcpy(launch.grid, given->grid, sizeof launch.grid);
    memcpy(launch.block, given->block, sizeof launch.block);
    WG_AUTO_FREE struct wg_trial *done =
        run->count ? wg_duplicate(run->trials, run->count, sizeof *done) : NULL;
    fake_gpu_install();
    bool survived = wg_run_trials(
        &launch, &(struct wg_trial_request){&given->plan, NULL, run->without_time ? 0 : 600, done,
                                            run->count, starting, finished, run});
    assert_true(!survived || fake_gpu.held == 0);
    free(cubin.bytes);
    free(fake_gpu.machine.memory);
    wg_arena_clear(&fake_gpu.arena);
    fixture_destroy(fixture);
    return survived;
}

static struct wg_trial outcome(const struct run *run, uint32_t cures)
{
    for (size_t i = 0; i < run->count; i++)
        if (run->trials[i].edit.cures == cures)
            return run->trials[i];
    fail_msg("no outcome for cures %#x", cures);
    return (struct wg_trial){0};
}

static void assert_untried(const struct run *run, uint32_t cures, const char *words)
{
    struct wg_trial trial = outcome(run, cures);
    assert_int_equal(trial.result, WG_TRIAL_UNTRIED);
    if (!strstr(trial.reason, words))
        fail_msg("expected '%s', got '%s'", words, trial.reason);
}

static void test_winners_are_timed_and_tried_together(void **state)
{
    (void)state;
    struct run run = {.name = "short_sums"};
    assert_true(run_process(&run));
    struct wg_trial alone = outcome(&run, BIT(RESTRICT));
    assert_true(alone.repeats >= 3 && alone.us < alone.baseline_us - 3 * alone.noise_us);
    assert_int_equal(outcome(&run, BIT(RESTRICT) | BIT(STRUCT_OF_ARRAYS)).result,
                     WG_TRIAL_IDENTICAL);
    assert_untried(&run, BIT(SWAP_AXES), "one axis");
    for (size_t i = 0; i < run.count; i++)
        assert_true(run.trials[i].result == WG_TRIAL_IDENTICAL ||
                    run.trials[i].result == WG_TRIAL_UNTRIED);
    free(run.trials);
}

static void test_timed_launches_start_from_restored_memory(void **state)
{
    (void)state;
    struct run run = {.name = "consuming"};
    assert_true(run_process(&run));
    /* Each of the 64 threads makes four accesses. Once its flag is cleared, it would make one. */
    assert_float_equal(outcome(&run, BIT(BLOCK_SHAPE)).baseline_us, 1 + 0.01 * 4 * 64, 0.15);
    assert_float_equal(outcome(&run, BIT(COMPACT)).us, 1 + 0.01 * 4 * 64, 0.15);
    free(run.trials);
}

static void test_a_trial_that_writes_nothing_differs(void **state)
{
    (void)state;
    static const char *const names[] = {"vectors", "rewriting"}; /* Poisoned, and zeroed. */
    for (size_t i = 0; i < WG_COUNT(names); i++) {
        struct run run = {.name = names[i], .idles_on = ".maxnreg", .is_steady = true};
        assert_true(run_process(&run));
        assert_int_equal(outcome(&run, BIT(REGISTERS)).result, WG_TRIAL_DIFFERS);
        assert_int_equal(outcome(&run, BIT(BLOCK_SHAPE)).result, WG_TRIAL_IDENTICAL);
        free(run.trials);
    }
    struct run idle = {.name = "vectors", .idles_on = ".entry"};
    assert_true(run_process(&idle));
    assert_untried(&idle, 0, "changes no memory");
    free(idle.trials);
}

static void test_another_process_goes_on_after_a_fault(void **state)
{
    (void)state;
    struct run run = {.name = "consuming", .faults_on = ".maxnreg"};
    unsigned processes = 1;
    while (!run_process(&run))
        assert_true(++processes < 20);
    assert_true(processes > 1);
    assert_int_equal(outcome(&run, BIT(REGISTERS)).result, WG_TRIAL_FAILED);
    assert_non_null(strstr(outcome(&run, BIT(REGISTERS)).reason, "it faulted"));
    assert_int_equal(outcome(&run, BIT(COARSEN)).result, WG_TRIAL_IDENTICAL);
    free(run.trials);
    struct run broken = {.name = "consuming", .faults_on = ".entry"};
    assert_true(!run_process(&broken) && run_process(&broken) && broken.count == 1);
    assert_untried(&broken, 0, "unchanged kernel faulted");
    free(broken.trials);
}

static void test_a_grid_that_does_not_fit_is_no_failure(void **state)
{
    (void)state;
    struct run run = {.name = "consuming", .too_large_on = ".maxnreg"};
    assert_true(run_process(&run));
    assert_untried(&run, BIT(REGISTERS), "would not fit");
    assert_int_equal(outcome(&run, BIT(COARSEN)).result, WG_TRIAL_IDENTICAL);
    free(run.trials);
}

static void test_without_ptx_one_wrong_shape_is_enough(void **state)
{
    (void)state;
    struct run run = {.name = "rows_of_64", .without_ptx = true};
    for (unsigned processes = 1; !run_process(&run); processes++)
        assert_true(processes < 2);
    size_t wrong = 0;
    for (size_t i = 0; i < run.count; i++)
        wrong +=
            run.trials[i].result == WG_TRIAL_DIFFERS || run.trials[i].result == WG_TRIAL_FAILED;
    assert_int_equal(wrong, 1);
    free(run.trials);
}

static void test_what_is_lacking_is_named(void **state)
{
    (void)state;
    struct run bare = {.name = "consuming", .without_ptx = true};
    struct run late = {.name = "consuming", .without_time = true},
               full = {.name = "vectors", .is_full = true};
    assert_true(run_process(&bare) && run_process(&late) && run_process(&full));
    assert_untried(&bare, BIT(RESTRICT), "-lineinfo");
    assert_untried(&late, 0, "budget");
    assert_untried(&full, BIT(STRUCT_OF_ARRAYS), "no room");
    free(bare.trials);
    free(late.trials);
    free(full.trials);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_winners_are_timed_and_tried_together),
        cmocka_unit_test(test_timed_launches_start_from_restored_memory),
        cmocka_unit_test(test_a_trial_that_writes_nothing_differs),
        cmocka_unit_test(test_another_process_goes_on_after_a_fault),
        cmocka_unit_test(test_a_grid_that_does_not_fit_is_no_failure),
        cmocka_unit_test(test_without_ptx_one_wrong_shape_is_enough),
        cmocka_unit_test(test_what_is_lacking_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
