/* Actions on the time outside kernels, fusion, and which of them a later profile has taken. */
#include "tests/analyzer/program.h"

#include <math.h>
#include <string.h>

#include "analyzer/diff/diff.h"
#include "base/memory.h"
#include "model/host.h"

#define PROGRAM WG_CLEANUP(program_destroy) struct program

enum { HOST = 0x5000, MB = 1000000 };

/* p: the array that is read, the one that is written, and how far away the thread reads. */
static void pass(const struct thread *t)
{
    load(t, 0, (int)t->p[0], 16, t->x + t->p[2]);
    store(t, 1, (int)t->p[1], 16, t->x);
}

static struct launch passing(int64_t from, int64_t to, int64_t shift)
{
    return (struct launch){pass, {1024}, {256}, {from, to, shift}, 0};
}

static uint32_t add_tiny(struct program *program)
{
    uint32_t id =
        program_add(program, "tiny", record((struct launch){pass, {1}, {32}, {0, 1}, 0}), 0);
    program->durations_us[id] = 1;
    return id;
}

static struct wg_host_costs costs_of(const struct wg_report *report)
{
    return wg_host_costs_of(report->calibration, report->device);
}

static struct wg_operation copy_of(enum wg_operation_kind kind, int array, bool is_pageable)
{
    return (struct wg_operation){kind,    .duration_ns = is_pageable ? 2 * MB : MB / 4,
                                 10 * MB, ARRAY(array),
                                 HOST,    is_pageable};
}

static struct program *copying(bool is_pageable, uint64_t slowness)
{
    struct program *program = program_create();
    uint32_t id = program_add(program, "step", record(passing(0, 1, 0)), 0);
    for (int step = 0; step < 30; step++) {
        struct wg_operation copy = copy_of(WG_COPY_TO_HOST, 1, is_pageable);
        copy.duration_ns *= slowness;
        program_launch(program, id, 1);
        program_operate(program, copy, 12);
    }
    program->clock_us += 500;
    program_launch(program, id, 1);
    return program;
}

TEST(pinning_is_priced_by_the_calibration_and_charged_once)
{
    PROGRAM *program = copying(true, 1), *slow = copying(true, 2), *pinned = copying(false, 1);
    const struct wg_report *report = program_report(program);
    struct wg_host_costs costs = costs_of(report);
    expect_actions(report, "pin-memory");
    expect_actions(program_report(pinned), "");
    double copy_us =
        10 * MB / costs.pageable_to_host_bytes_per_us - 10 * MB / costs.to_host_bytes_per_us;
    double once_us = costs.register_us + 10 * MB / costs.register_bytes_per_us;
    assert_float_equal(report->actions->saved_us, 30 * copy_us - once_us, 0.01);
    assert_float_equal(program_report(slow)->actions->saved_us, report->actions->saved_us, 0.01);
    assert_true(report->actions->kernel_count == 0 && report->actions->locations->at.line == 12);
    assert_true(has_note(&report->actions->notes, "stand in"));
    assert_true(has_note(&slow->report->actions->notes, "which pinning may save too"));
    assert_float_equal(report->time.copy_us, 60000, 0.01);
    assert_float_equal(report->time.idle_us, 500, 0.01);

    WG_CLEANUP(wg_diff_clear) struct wg_diff diff = {0};
    assert_null(wg_diff_make(report, pinned->report, &(struct wg_diff_options){0}, &diff));
    assert_int_equal(diff.actions->uptake, WG_TAKEN);
    assert_float_equal(diff.actions->achieved_us, 52500, 0.01);
}

static struct program *uploading(uint64_t bytes)
{
    struct program *program = program_create();
    struct wg_operation copy = copy_of(WG_COPY_TO_DEVICE, 0, true);
    copy.duration_ns = copy.duration_ns * bytes / copy.bytes;
    copy.bytes = bytes;
    program_operate(program, copy, 12);
    program_run(program, "step", passing(0, 1, 0), 1);
    return program;
}

TEST(pinning_is_a_bound_where_it_barely_pays_and_no_action_where_it_loses)
{
    PROGRAM *small = uploading(2 * MB), *large = uploading(40 * MB);
    assert_int_equal(program_report(small)->action_count, 0);
    const struct wg_report *report = program_report(large);
    assert_int_equal(report->action_count, 1);
    assert_int_equal(report->actions->cures, WG_CURE(PIN_MEMORY));
    assert_true(report->actions->evidence == WG_BOUND && !report->actions->is_in_headline);
    const struct wg_host_buffer *buffer = report->time.buffers;
    assert_float_equal(report->actions->saved_us, buffer->saved_us - buffer->cost_us, 0.01);
}

TEST(only_the_buffers_that_pay_are_pinned_though_one_call_copies_all)
{
    PROGRAM *program = program_create();
    uint32_t id = program_add(program, "step", record(passing(0, 1, 0)), 0);
    for (int step = 0; step <= 20; step++) {
        struct wg_operation copy = copy_of(WG_COPY_TO_HOST, step < 20, true);
        copy.host_address += (step < 20 ? step % 2 : 2) * copy.bytes;
        program_launch(program, id, 1);
        program_operate(program, copy, 12);
    }
    expect_actions(program_report(program), "pin-memory");
    expect_text(program->report->actions->advice, "Pin 2 buffers (10.0 MB) once");
    expect_text(program->report->actions->advice, "Leave the other 1");
}

static enum wg_evidence repeated_copy(enum wg_operation_kind kind, int array, bool is_unchanged,
                                      size_t *count)
{
    PROGRAM *program = program_create();
    uint32_t id = program_add(program, "step", record(passing(0, 1, 0)), 0);
    struct wg_operation copy = copy_of(kind, array, false);
    for (int step = 0; step < 4; step++, copy.is_unchanged = is_unchanged) {
        program_operate(program, copy, 7);
        program_launch(program, id, 1);
    }
    const struct wg_report *report = program_report(program);
    if ((*count = report->action_count) == 0)
        return WG_MEASURED;
    assert_int_equal(report->actions->cures, WG_CURE(DROP_COPY));
    assert_in_range(report->actions->saved_us,
                    3 * 10 * MB / costs_of(report).to_host_bytes_per_us / 2, 3 * 250);
    return report->actions->evidence;
}

TEST(a_copy_is_dropped_only_if_neither_side_changed)
{
    size_t count;
    assert_int_equal(repeated_copy(WG_COPY_TO_DEVICE, 0, true, &count), WG_PREDICTED);
    assert_int_equal(repeated_copy(WG_COPY_TO_DEVICE, 0, false, &count), WG_BOUND);
    assert_int_equal(repeated_copy(WG_COPY_TO_HOST, 0, false, &count), WG_PREDICTED);
    repeated_copy(WG_COPY_TO_DEVICE, 1, true, &count); /* It resets what the kernel wrote. */
    assert_int_equal(count, 0);
    repeated_copy(WG_COPY_TO_HOST, 1, false, &count);
    assert_int_equal(count, 0);
}

TEST(a_large_upload_that_is_dropped_is_not_pinned_for_its_unhashed_second_copy)
{
    PROGRAM *program = program_create();
    uint32_t id = program_add(program, "step", record(passing(0, 1, 0)), 0);
    struct wg_operation copy = {
        WG_COPY_TO_DEVICE, .duration_ns = 5 * MB, 20 * MB, ARRAY(0), HOST, true};
    for (int step = 0; step < 4; step++, copy.is_unchanged = step >= 2) {
        program_operate(program, copy, 7);
        program_launch(program, id, 1);
    }
    const struct wg_report *report = program_report(program);
    expect_actions(report, "drop-copy");
    assert_in_range(report->actions->saved_us * costs_of(report).pageable_to_device_bytes_per_us,
                    60 * MB, 61 * MB);
}

/* Each launch is followed by a wait, or else by a gap. */
static struct program *launching(int launches, bool waits, double gap_us, bool changes_arguments)
{
    struct program *program = program_create();
    uint32_t id = add_tiny(program);
    program->changes_arguments = changes_arguments;
    for (int i = 0; i < launches; i++) {
        program_launch(program, id, 1);
        if (waits)
            program_wait(program, gap_us, 30);
        else
            program->clock_us += gap_us;
    }
    program_report(program);
    return program;
}

TEST(waits_go_first_and_then_the_launches_become_a_graph)
{
    PROGRAM *program = launching(1000, true, 12, false);
    const struct wg_report *report = program->report;
    expect_actions(report, "drop-sync; graph");
    assert_int_equal(report->actions->locations->at.line, 30);
    assert_true(has_note(&report->notes, "Profiling adds"));
    assert_true(report->actions[0].saved_us + report->actions[1].saved_us < report->time.idle_us);
}

TEST(longer_gaps_promise_no_more_and_no_promise_exceeds_its_gaps)
{
    for (int waits = 0; waits <= 1; waits++) {
        PROGRAM *usual = launching(1000, waits, 12, false),
                *slow = launching(1000, waits, 24, false);
        PROGRAM *fast = launching(1000, waits, 0.5, false);
        assert_float_equal(usual->report->actions->saved_us, slow->report->actions->saved_us, 0.01);
        assert_true(fast->report->actions->saved_us <= 500);
    }
}

TEST(a_graph_pays_for_its_building_and_only_if_launches_repeat)
{
    PROGRAM *many = launching(1001, false, 3, false), *more = launching(2001, false, 3, false);
    PROGRAM *few = launching(10, false, 3, false), *changing = launching(1001, false, 3, true);
    struct wg_host_costs costs = costs_of(many->report);
    expect_actions(many->report, "graph");
    double once_us = more->report->actions->saved_us - 2 * many->report->actions->saved_us;
    assert_float_equal(once_us, costs.graph_build_us + 40 * costs.node_build_us,
                       costs.graph_call_us);
    expect_text(many->report->actions->advice, "whole rounds of it as make 40 launches or more");
    expect_actions(few->report, "");
    expect_actions(changing->report, "");
    expect_text(changing->report->actions->advice, "only if they repeat more often");
}

TEST(a_wait_for_a_result_stays_and_so_do_the_hosts_work_and_the_profilers)
{
    for (int kind = 0; kind < 3; kind++) {
        PROGRAM *program = program_create();
        uint32_t id = add_tiny(program);
        for (int i = 0; i < 100; i++) {
            program_launch(program, id, 1);
            program_wait(program, kind == 1 ? 5000 : 8, 30);
            if (kind != 1)
                program_operate(program,
                                (struct wg_operation){kind ? WG_PAUSE : WG_COPY_TO_HOST,
                                                      .duration_ns = 2000, 4},
                                31);
        }
        expect_actions(program_report(program), "");
    }
}

static struct program *pipeline(const char *first, const char *second, struct launch consumer,
                                bool has_third)
{
    struct program *program = program_create();
    uint32_t producer = program_run(program, first, passing(0, 1, 0), 1);
    program_launch(program, program_add(program, second, record(consumer), producer), 1);
    if (has_third)
        program_run(program, "later", passing(1, 3, 0), 1);
    program_report(program);
    return program;
}

TEST(kernels_fuse_where_each_thread_reads_its_own_result)
{
    PROGRAM *alone = pipeline("first", "second", passing(1, 2, 0), false);
    PROGRAM *shared = pipeline("first", "second", passing(1, 2, 0), true);
    PROGRAM *shifted = pipeline("first", "second", passing(1, 2, 2), false);
    expect_actions(alone->report, "fuse");
    expect_actions(shared->report, "fuse");
    expect_actions(shifted->report, "");
    expect_text(alone->report->actions->advice, "stop storing");
    assert_float_equal(alone->report->actions->saved_us / alone->report->total_us, 0.45, 0.1);
    assert_true(shared->report->actions->saved_us < 0.6 * alone->report->actions->saved_us);
    assert_null(strstr(alone->report->actions->advice, "needs no other edit"));

    struct wg_trial trial = {
        .edit = {.cures = WG_CURE(REGISTERS), .register_limit = 64}, .baseline_us = 100, .us = 80};
    program_prove(shared, 2, &trial, 1);
    expect_text(program_report(shared)->actions[1].advice, "launch of second goes");

    PROGRAM *fused = program_create();
    program_run(fused, "first", passing(0, 2, 0), 1);
    WG_CLEANUP(wg_diff_clear) struct wg_diff diff = {0};
    assert_null(
        wg_diff_make(alone->report, program_report(fused), &(struct wg_diff_options){0}, &diff));
    assert_int_equal(diff.actions->uptake, WG_TAKEN);
    assert_float_equal(diff.actions->achieved_us, alone->report->total_us - fused->report->total_us,
                       0.01);
}

TEST(a_librarys_operations_are_named_as_a_chain)
{
    static const char *const chains[][3] = {
        {"cupy_add__float32_float32", "cupy_true_divide__float32",
         "add, true_divide. Put each expression"},
        {"at::elementwise_kernel<at::CUDAFunctor_add<float>>",
         "at::elementwise_kernel<at::gpu_kernel_impl<at::BinaryFunctor<at::MulFunctor<float>>>>",
         "add, mul. Put these"},
    };
    for (size_t i = 0; i < WG_COUNT(chains); i++) {
        PROGRAM *program = pipeline(chains[i][0], chains[i][1], passing(1, 2, 0), false);
        expect_actions(program->report, "fuse");
        expect_text(program->report->actions->advice, chains[i][2]);
        assert_float_equal(program->report->actions->saved_us / program->report->total_us, 0.5,
                           0.02);
    }
}

static void sum_up(const struct thread *t)
{
    load(t, 0, 1, 16, t->x);
    if (t->tx == 0)
        store(t, 1, 2, 4, t->bx);
}

TEST(an_operation_is_elementwise_by_what_it_does_and_not_by_its_name)
{
    PROGRAM *plain = pipeline("cupy_where", "cupy_clip", passing(1, 2, 0), false);
    PROGRAM *reducing = pipeline("cupy_add__float32", "cupy_sum__float32",
                                 (struct launch){sum_up, {1024}, {256}, {0}, 0}, false);
    expect_actions(plain->report, "fuse");
    expect_text(plain->report->actions->advice, "where, clip.");
    expect_actions(reducing->report, "");
}

/* p: whether the axes are swapped. */
static void grid_copy(const struct thread *t)
{
    store(t, 0, 0, 4, t->p[0] ? t->x * 512 + t->y : t->y * 512 + t->x);
}

TEST(a_comparison_says_whether_a_kernels_action_was_taken)
{
    struct program *programs[2];
    for (int is_swapped = 0; is_swapped <= 1; is_swapped++) {
        programs[is_swapped] = program_create();
        program_run(programs[is_swapped], "step",
                    (struct launch){grid_copy, {16, 64}, {32, 8}, {is_swapped}, 0}, 3);
        program_report(programs[is_swapped]);
    }
    for (int is_swapped = 0; is_swapped <= 1; is_swapped++) {
        WG_CLEANUP(wg_diff_clear) struct wg_diff diff = {0};
        assert_null(wg_diff_make(programs[1]->report, programs[is_swapped]->report,
                                 &(struct wg_diff_options){0}, &diff));
        assert_int_equal(diff.actions->uptake, is_swapped ? WG_NOT_TAKEN : WG_TAKEN);
        assert_true(is_swapped ? isnan(diff.actions->achieved_us)
                               : fabs(diff.actions->achieved_us / diff.actions->action->saved_us -
                                      1) < 0.05);
    }
    program_destroy(&programs[0]);
    program_destroy(&programs[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pinning_is_priced_by_the_calibration_and_charged_once),
        cmocka_unit_test(pinning_is_a_bound_where_it_barely_pays_and_no_action_where_it_loses),
        cmocka_unit_test(only_the_buffers_that_pay_are_pinned_though_one_call_copies_all),
        cmocka_unit_test(a_copy_is_dropped_only_if_neither_side_changed),
        cmocka_unit_test(a_large_upload_that_is_dropped_is_not_pinned_for_its_unhashed_second_copy),
        cmocka_unit_test(waits_go_first_and_then_the_launches_become_a_graph),
        cmocka_unit_test(longer_gaps_promise_no_more_and_no_promise_exceeds_its_gaps),
        cmocka_unit_test(a_graph_pays_for_its_building_and_only_if_launches_repeat),
        cmocka_unit_test(a_wait_for_a_result_stays_and_so_do_the_hosts_work_and_the_profilers),
        cmocka_unit_test(kernels_fuse_where_each_thread_reads_its_own_result),
        cmocka_unit_test(a_librarys_operations_are_named_as_a_chain),
        cmocka_unit_test(an_operation_is_elementwise_by_what_it_does_and_not_by_its_name),
        cmocka_unit_test(a_comparison_says_whether_a_kernels_action_was_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
