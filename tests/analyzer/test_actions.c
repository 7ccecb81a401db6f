/* Actions over a whole program, from the model and from trials. */
#include "tests/analyzer/program.h"

#include <math.h>

#include "analyzer/actions/actions.h"
#include "analyzer/jobs.h"
#include "analyzer/trial_plan.h"
#include "base/memory.h"
#include "base/mix.h"

#define PROGRAM WG_CLEANUP(program_destroy) struct program

enum { FIELDS = 8, BLOCKS = 512, RECORDS = BLOCKS * 256 };

static void cool(const struct thread *t)
{
    load(t, 0, 0, 4, t->x * FIELDS + 6);
    store(t, 1, 0, 4, t->x * FIELDS + 6);
}

static void partners(const struct thread *t)
{
    for (uint32_t field = 0; field < FIELDS; field++)
        load(t, field, 0, 4, (int64_t)(wg_mix32(t->x + 1) >> 8) % RECORDS * FIELDS + field);
    store(t, FIELDS, 1, 4, t->x);
}

static void copy_field(const struct thread *t)
{
    load(t, 0, 2, 4, t->x * FIELDS);
    store(t, 1, 3, 4, t->x * FIELDS);
}

static void stream(const struct thread *t)
{
    load(t, 0, 2, 16, t->x);
    store(t, 1, 3, 16, t->x);
}

static void read_all(const struct thread *t)
{
    load(t, 0, 0, 16, t->x);
}

static void columns(const struct thread *t)
{
    load(t, 0, 2, 4, t->x * 512 + t->y);
    store(t, 1, 3, 4, t->x * 512 + t->y);
}

static const struct launch COOL = {cool, {BLOCKS}, {256}, {0}, 0};
static const struct launch PARTNERS = {partners, {BLOCKS}, {256}, {0}, 0};
static const struct launch READ_ALL = {read_all, {2 * BLOCKS}, {256}, {0}, 0};
static const struct launch STREAM = {stream, {BLOCKS}, {256}, {0}, 0};
static const struct launch COLUMNS = {columns, {16, 32}, {32, 8}, {0}, 0};

static struct wg_trial trial_of(uint32_t cures, double time_share)
{
    struct wg_trial trial = {.edit = {.cures = cures, .register_limit = 64},
                             .baseline_us = 100,
                             .us = 100 * time_share,
                             .noise_us = 1};
    if (cures & WG_CURE(STRUCT_OF_ARRAYS)) {
        trial.edit.layouts[0] = (struct wg_layout){WG_TRIAL_STRUCT_OF_ARRAYS,
                                                   .record_bytes = 4 * FIELDS, .field_bytes = 4};
        trial.edit.layout_count = 1;
    }
    return trial;
}

static const struct wg_finding *first_finding(const struct wg_report *report, const char *kernel)
{
    assert_true(kernel_named(report, kernel)->finding_count > 0);
    return kernel_named(report, kernel)->findings;
}

TEST(a_layout_is_advised_only_where_it_pays_over_all_kernels)
{
    for (uint32_t launches = 1; launches <= 100; launches += 99) {
        PROGRAM *program = program_create();
        program_run(program, "cool", COOL, launches);
        program_run(program, "partners", PARTNERS, 1);
        const struct wg_report *report = program_report(program);
        assert_int_equal(first_finding(report, "cool")->verdict, WG_VERDICT_FIX);
        assert_int_equal(has_note(&report->notes, "but partners would lose"), launches == 1);
        if (launches == 1) {
            expect_actions(report, "");
            continue;
        }
        const struct wg_action *action = report->actions;
        const struct wg_changed_kernel *winner = &action->kernels[0], *loser = &action->kernels[1];
        assert_true(action->cures & WG_CURE(STRUCT_OF_ARRAYS) &&
                    loser->after_us > 2 * loser->before_us);
        assert_float_equal(action->saved_us,
                           100 * (winner->before_us - winner->after_us) + loser->before_us -
                               loser->after_us,
                           0.01);
    }
}

/* Of two pairs of buffers, only the first one's input is read by field. */
static void step_two_fields(const struct thread *t)
{
    load(t, 0, 0, 4, t->x * FIELDS);
    load(t, 1, 0, 4, t->x * FIELDS + 1);
    store(t, 2, 1, 4, t->x);
    load(t, 3, 2, 4, t->x);
    store(t, 4, 3, 4, t->x);
}

TEST(a_layout_spreads_only_to_the_array_that_trades_places_with_its_own)
{
    PROGRAM *program = program_create();
    program->trades_arrays = true;
    struct run *run = record((struct launch){step_two_fields, {BLOCKS}, {256}, {0}, 0});
    program_launch(program, program_add(program, "step", run, 1), 4);
    const struct wg_report *report = program_report(program);
    const struct wg_kernel_report *kernel = report->kernels;
    assert_int_equal(kernel->use_count, 4);
    for (const struct wg_array_use *use = kernel->uses; use < kernel->uses + 4; use++)
        assert_int_equal(report->arrays[use->array].layout,
                         use->argument_offset < 16 ? 0 : WG_NO_LAYOUT);
}

TEST(like_edits_are_one_action)
{
    PROGRAM *program = program_create();
    program_run(program, "copy", (struct launch){copy_field, {BLOCKS}, {256}, {0}, 0}, 3);
    program_run(program, "copy", (struct launch){copy_field, {BLOCKS / 2}, {256}, {0}, 0}, 5);
    const struct wg_report *report = program_report(program);
    assert_int_equal(report->action_count, 1);
    assert_true(report->actions->cures & WG_CURE(COMPACT));
    assert_int_equal(report->actions->arrays.count, 2);
    assert_int_equal(report->actions->kernel_count, 1);
    assert_int_equal(report->actions->kernels->launches, 8);
}

TEST(the_plan_tries_a_layout_on_its_losers_too)
{
    PROGRAM *program = program_create();
    program_run(program, "cool", COOL, 1);
    program_run(program, "partners", PARTNERS, 20);
    program_run(program, "cupy_copy", STREAM, 100);
    WG_AUTO_FREE struct wg_class_plan *plans = NULL;
    size_t count;
    assert_null(wg_plan_trials(program_report(program)->profile, &plans, &count));
    assert_int_equal(count, 2);
    assert_string_equal(plans->recorded->name, "partners");
    for (size_t i = 0; i < count; i++) {
        const struct wg_layout *layout = plans[i].plan.layouts;
        assert_int_equal(plans[i].plan.layout_count, 1);
        assert_int_equal(layout->cure, WG_TRIAL_STRUCT_OF_ARRAYS);
        assert_true(layout->record_bytes == 32 && layout->field_bytes == 4 &&
                    layout->pointer_offset == 0);
    }
}

static void cool_pairs(const struct thread *t)
{
    load(t, 0, 0, 4, t->x * 2);
    store(t, 1, 1, 4, t->x);
}

TEST(an_outvoted_layout_is_tried_on_the_kernel_that_asks_for_it)
{
    PROGRAM *program = program_create();
    program_run(program, "cool", COOL, 50);
    uint32_t pairs =
        program_run(program, "pairs", (struct launch){cool_pairs, {BLOCKS}, {256}, {0}, 0}, 1);
    struct wg_trial trial = trial_of(WG_CURE(STRUCT_OF_ARRAYS), 0.5);
    trial.edit.layouts[0].record_bytes = 8;
    program_prove(program, pairs, &trial, 1);
    const struct wg_report *report = program_report(program);
    WG_AUTO_FREE struct wg_class_plan *plans = NULL;
    size_t count;
    assert_null(wg_plan_trials(report->profile, &plans, &count));
    assert_int_equal(plans[0].plan.layout_count, 1);
    assert_int_equal(plans[1].plan.layout_count, 2);
    assert_int_equal(plans[1].plan.layouts[0].record_bytes, 4 * FIELDS);
    assert_int_equal(plans[1].plan.layouts[1].record_bytes, 8);
    assert_non_null(report->kernels[1].findings->trial);
    assert_float_equal(report->kernels[1].findings->saved_share, 0.5, 0.001);
}

TEST(trials_decide_a_layout_either_way)
{
    PROGRAM *program = program_create();
    uint32_t winner = program_run(program, "cool", COOL, 1);
    uint32_t loser = program_run(program, "partners", PARTNERS, 1);
    const struct wg_trial gain = trial_of(WG_CURE(STRUCT_OF_ARRAYS), 0.2);
    const struct wg_trial same = trial_of(WG_CURE(STRUCT_OF_ARRAYS), 1.005);
    program_prove(program, winner, &gain, 1);
    program_prove(program, loser, &same, 1);
    const struct wg_report *report = program_report(program);
    assert_int_equal(report->actions->evidence, WG_MEASURED);
    assert_float_equal(report->actions->saved_us, 0.8 * program->durations_us[winner], 0.01);

    struct wg_trial wrong = same;
    wrong.result = WG_TRIAL_DIFFERS;
    program_prove(program, loser, &wrong, 1);
    assert_false(program_report(program)->actions &&
                 program->report->actions->cures & WG_TRIAL_LAYOUT_BITS);
    assert_true(has_note(&program->report->notes, "changed the results of partners"));
}

TEST(a_layout_that_spoils_a_better_cure_is_refused)
{
    PROGRAM *program = program_create();
    const uint32_t layout = WG_CURE(STRUCT_OF_ARRAYS);
    const struct wg_trial gain = trial_of(layout, 0.5);
    const struct wg_trial spoilt[] = {trial_of(layout, 1),
                                      trial_of(WG_CURE(RESTRICT) | WG_CURE(REGISTERS), 0.1),
                                      trial_of(layout | WG_CURE(RESTRICT), 0.9)};
    uint32_t winner = program_run(program, "cool", COOL, 1);
    uint32_t loser = program_run(program, "partners", PARTNERS, 10);
    program_prove(program, winner, &gain, 1);
    program_prove(program, loser, spoilt, WG_COUNT(spoilt));
    expect_actions(program_report(program), "restrict+registers");
}

TEST(a_layout_comes_with_the_shape_that_it_needs)
{
    PROGRAM *program = program_create();
    const struct wg_trial trials[] = {
        trial_of(WG_CURE(STRUCT_OF_ARRAYS), 1.05), trial_of(WG_CURE(BLOCK_SHAPE), 0.75),
        trial_of(WG_CURE(STRUCT_OF_ARRAYS) | WG_CURE(BLOCK_SHAPE), 0.05)};
    program_prove(program, program_run(program, "cool", COOL, 1), trials, WG_COUNT(trials));
    const struct wg_report *report = program_report(program);
    expect_actions(report, "block-shape+compact");
    assert_true(has_note(&report->actions->steps, "With it, in cool: "));
    assert_float_equal(report->actions->saved_us, 0.95 * report->total_us, 0.01);
}

static void predict_trials(double time_share, double predictions[3])
{
    PROGRAM *program = program_create();
    struct wg_trial trials[] = {trial_of(WG_CURE(STRUCT_OF_ARRAYS), time_share),
                                trial_of(WG_CURE(RESTRICT), time_share),
                                trial_of(WG_CURE(REGISTERS), time_share)};
    trials[2].registers = 200;
    program_prove(program, program_run(program, "cool", COOL, 1), trials, WG_COUNT(trials));
    const struct wg_kernel_report *kernel = program_report(program)->kernels;
    assert_null(wg_price_trials(program->report, program->calibration));
    for (size_t i = 0; i < WG_COUNT(trials); i++)
        predictions[i] = kernel->trial_predictions[i];
    assert_float_equal(predictions[0], kernel->findings->predicted_share, 0.05);
}

TEST(the_model_prices_a_trial_as_it_does_the_finding_whatever_was_measured)
{
    double won[3], lost[3];
    predict_trials(0.2, won);
    predict_trials(1.5, lost);
    assert_true(won[0] > 0.5 && won[0] == lost[0]);
    assert_true(won[1] == 0 && isnan(won[2]));
}

TEST(a_layout_that_is_lost_is_not_priced_in_its_minor_users)
{
    for (uint32_t launches = 1; launches <= 1000; launches += 999) {
        PROGRAM *program = program_create();
        program_run(program, "cool", COOL, launches);
        for (uint32_t i = 0; i < 5; i++)
            program_run(program, (char[]){(char)('a' + i), 0}, READ_ALL, 10 - i);
        program_run(program, "partners", PARTNERS, 20);
        const struct wg_kernel_report *minor = kernel_named(program_report(program), "e");
        assert_int_equal(minor->option_count > 0 && minor->options->layouts, launches > 1);
    }
}

TEST(a_trial_that_loses_overrules_the_model)
{
    PROGRAM *program = program_create();
    uint32_t id = program_run(program, "columns", COLUMNS, 4);
    const struct wg_report *report = program_report(program);
    expect_actions(report, "swap-axes");
    double predicted_us = report->kernels->prediction.time_us,
           fixed_us = report->kernels->predicted_fixed_us;

    struct wg_trial trial = trial_of(WG_CURE(SWAP_AXES), 1.3);
    program_prove(program, id, &trial, 1);
    const struct wg_finding *finding = first_finding(report = program_report(program), "columns");
    expect_actions(report, "");
    assert_int_equal(finding->verdict, WG_VERDICT_HARMLESS);
    assert_float_equal(finding->saved_us, -30, 1e-9);
    expect_text(finding->advice,
                "Leave it: in a trial the cure took the kernel from 100 us to 130 us.");
    assert_true(report->kernels->prediction.time_us == predicted_us &&
                report->kernels->predicted_fixed_us == fixed_us);

    trial.result = WG_TRIAL_DIFFERS;
    program_prove(program, id, &trial, 1);
    expect_actions(report = program_report(program), "");
    assert_int_equal(first_finding(report, "columns")->verdict, WG_VERDICT_UNKNOWN);
}

TEST(far_from_the_measured_time_only_trials_speak)
{
    PROGRAM *program = program_create();
    uint32_t id = program_add(program, "columns", record(COLUMNS), 0);
    program->durations_us[id] *= 1.8;
    program_launch(program, id, 4);
    const struct wg_finding *finding = first_finding(program_report(program), "columns");
    assert_int_equal(program->report->action_count, 0);
    assert_true(finding->verdict == WG_VERDICT_UNKNOWN && isnan(finding->saved_us));
    assert_true(has_note(&finding->notes, "the model is 44% off"));

    const struct wg_trial trial = trial_of(WG_CURE(SWAP_AXES), 0.3);
    program_prove(program, id, &trial, 1);
    expect_actions(program_report(program), "swap-axes");
    assert_int_equal(first_finding(program->report, "columns")->verdict, WG_VERDICT_FIX);
}

/* The model's swap of the axes takes far more than half off. */
TEST(a_proven_tweak_gives_way_to_a_cure_that_overtakes_it)
{
    PROGRAM *program = program_create();
    uint32_t id = program_run(program, "columns", COLUMNS, 4);
    double cured_share = 1 - first_finding(program_report(program), "columns")->predicted_share;
    struct wg_trial trial = trial_of(WG_CURE(REGISTERS), 0.85);
    program_prove(program, id, &trial, 1);
    expect_actions(program_report(program), "swap-axes");
    assert_float_equal(program->report->actions->kernels->before_us, program->durations_us[id],
                       0.01);

    trial = trial_of(WG_CURE(RESTRICT), cured_share + 0.2);
    trial.key = 1;
    program_prove(program, id, &trial, 1);
    expect_actions(program_report(program), "restrict; swap-axes");
}

TEST(a_cure_must_earn_its_place_and_be_right_in_every_class)
{
    PROGRAM *program = program_create();
    uint32_t first = program_run(program, "stream", STREAM, 4),
             second = program_run(program, "stream", STREAM, 1);
    struct wg_trial trials[] = {trial_of(WG_CURE(RESTRICT), 0.5), trial_of(WG_CURE(REGISTERS), 0.8),
                                trial_of(WG_CURE(RESTRICT) | WG_CURE(REGISTERS), 0.495)};
    program_prove(program, first, trials, WG_COUNT(trials));
    expect_actions(program_report(program), "restrict");
    trials->result = WG_TRIAL_DIFFERS;
    program_prove(program, second, trials, 2);
    expect_actions(program_report(program), "registers");
}

TEST(one_line_is_preferred_to_a_rewrite_that_gains_about_as_much)
{
    PROGRAM *program = program_create();
    uint32_t id = program_run(program, "stream", STREAM, 4);
    struct wg_trial trials[] = {trial_of(WG_CURE(LOAD_AHEAD), 0.79),
                                trial_of(WG_CURE(REGISTERS), 0.8)};
    program_prove(program, id, trials, WG_COUNT(trials));
    expect_actions(program_report(program), "registers");
    trials[0] = trial_of(WG_CURE(LOAD_AHEAD), 0.75);
    program_prove(program, id, trials, WG_COUNT(trials));
    expect_actions(program_report(program), "load-ahead");
}

TEST(savings_add_up_whatever_the_trials_show)
{
    PROGRAM *program = program_create();
    const uint32_t ids[] = {program_run(program, "cool", COOL, 9),
                            program_run(program, "partners", PARTNERS, 1),
                            program_run(program, "columns", COLUMNS, 2)};
    static const uint32_t cures[] = {WG_CURE(STRUCT_OF_ARRAYS), WG_CURE(RESTRICT),
                                     WG_CURE(BLOCK_SHAPE)};
    for (uint32_t seed = 1, round = 0; round < 6; round++) {
        for (size_t k = 0; k < WG_COUNT(ids); k++) {
            struct wg_trial trials[7];
            for (uint32_t set = 1; set <= WG_COUNT(trials); set++)
                trials[set - 1] = trial_of((set & 1 ? cures[0] : 0) | (set & 2 ? cures[1] : 0) |
                                               (set & 4 ? cures[2] : 0),
                                           0.2 + (double)draw(&seed, 140) / 100);
            program_prove(program, ids[k], trials, WG_COUNT(trials));
        }
        const struct wg_report *report = program_report(program);
        for (const struct wg_action *action = report->actions;
             action < report->actions + report->action_count; action++) {
            double saved_us = 0;
            for (size_t i = 0; i < action->kernel_count; i++)
                saved_us += (double)action->kernels[i].launches *
                            (action->kernels[i].before_us - action->kernels[i].after_us);
            assert_float_equal(saved_us, action->saved_us, 0.01);
            assert_true(action->saved_us > 0);
            assert_true(action == report->actions || action->evidence == WG_BOUND ||
                        action->saved_us <= action[-1].saved_us);
        }
        assert_true(wg_headline_of(report).saved_us < report->total_us);
    }
}

TEST(small_gains_and_bounds_stay_out_of_the_headline)
{
    PROGRAM *program = program_create();
    uint32_t minor = program_run(program, "stream", STREAM, 1);
    program_run(program, "partners", PARTNERS, 200);
    const struct wg_trial trial = trial_of(WG_CURE(REGISTERS), 0.7);
    program_prove(program, minor, &trial, 1);
    const struct wg_report *report = program_report(program);
    expect_actions(report, "registers");
    assert_int_equal(report->actions[1].evidence, WG_BOUND);
    assert_int_equal(wg_headline_of(report).action_count, 0);
}

static void tally(const struct thread *t)
{
    load(t, 0, 1, 4, t->x);
    for (uint32_t k = 0; k < 24; k++)
        line_access(t, 1 + k / 12, WG_SPACE_LOCAL, k < 12 ? WG_ACCESS_STORE : WG_ACCESS_LOAD, 4,
                    4 * (k % 12));
}

TEST(a_trial_of_registers_does_not_speak_for_a_private_array)
{
    PROGRAM *program = program_create();
    const struct wg_trial trial = trial_of(WG_CURE(REGISTERS), 1);
    uint32_t id = program_run(program, "tally", (struct launch){tally, {256}, {256}, {0}, 0}, 1);
    program_prove(program, id, &trial, 1);
    const struct wg_report *report = program_report(program);
    const struct wg_finding *finding = first_finding(report, "tally");
    assert_string_equal(finding->pattern, "spill");
    assert_true(finding->verdict == WG_VERDICT_FIX && !finding->trial);
    assert_string_equal(report->actions[report->action_count - 1].title,
                        "Move the private arrays out of local memory in tally");
}

TEST(a_librarys_kernel_is_never_to_be_changed)
{
    PROGRAM *program = program_create();
    program_run(program, "cupy_add__float32", COLUMNS, 1);
    const struct wg_finding *finding = first_finding(program_report(program), "cupy_add__float32");
    assert_int_equal(program->report->action_count, 0);
    assert_int_equal(finding->verdict, WG_VERDICT_INHERENT);
    expect_text(finding->advice, "belongs to CuPy");
    assert_false(has_note(&program->report->notes, "-lineinfo"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layout_is_advised_only_where_it_pays_over_all_kernels),
        cmocka_unit_test(a_layout_spreads_only_to_the_array_that_trades_places_with_its_own),
        cmocka_unit_test(like_edits_are_one_action),
        cmocka_unit_test(the_plan_tries_a_layout_on_its_losers_too),
        cmocka_unit_test(an_outvoted_layout_is_tried_on_the_kernel_that_asks_for_it),
        cmocka_unit_test(trials_decide_a_layout_either_way),
        cmocka_unit_test(a_layout_that_spoils_a_better_cure_is_refused),
        cmocka_unit_test(a_layout_comes_with_the_shape_that_it_needs),
        cmocka_unit_test(the_model_prices_a_trial_as_it_does_the_finding_whatever_was_measured),
        cmocka_unit_test(a_layout_that_is_lost_is_not_priced_in_its_minor_users),
        cmocka_unit_test(a_trial_that_loses_overrules_the_model),
        cmocka_unit_test(far_from_the_measured_time_only_trials_speak),
        cmocka_unit_test(a_proven_tweak_gives_way_to_a_cure_that_overtakes_it),
        cmocka_unit_test(a_cure_must_earn_its_place_and_be_right_in_every_class),
        cmocka_unit_test(one_line_is_preferred_to_a_rewrite_that_gains_about_as_much),
        cmocka_unit_test(savings_add_up_whatever_the_trials_show),
        cmocka_unit_test(small_gains_and_bounds_stay_out_of_the_headline),
        cmocka_unit_test(a_trial_of_registers_does_not_speak_for_a_private_array),
        cmocka_unit_test(a_librarys_kernel_is_never_to_be_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
