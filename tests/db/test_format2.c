/* What format 2 adds, written and read back, and the migration from format 1. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "db/trials.h"
#include "db/writer.h"

#define FORMAT_1 WG_TESTS_DIR "/db/fixtures/format1.wgp"

static void expect_success(struct wg_error *error)
{
    if (error)
        fail_msg("%s", error->message);
}

static struct wg_blob read_file(const char *path)
{
    enum { ROOM = 1 << 20 };
    struct wg_blob blob = {wg_allocate(ROOM, 1), 0};
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    blob.size = fread(blob.bytes, 1, ROOM, file);
    fclose(file);
    return blob;
}

static void expect_bytes(const char *path, struct wg_blob expected)
{
    struct wg_blob found = read_file(path);
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.bytes, expected.bytes, found.size);
    free(found.bytes);
}

static void run_sql(const char *path, const char *script)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

/* The fixture, without the calibration that a later model would fit on every read. */
static int copy_format_1(void **state)
{
    char *path = wg_format("%s/format2-XXXXXX", P_tmpdir);
    int file = mkstemp(path);
    struct wg_blob original = read_file(FORMAT_1);
    assert_int_equal(write(file, original.bytes, original.size), original.size);
    close(file);
    free(original.bytes);
    run_sql(path, "DELETE FROM calibration");
    *state = path;
    return 0;
}

static int remove_copy(void **state)
{
    unlink(*state);
    free(*state);
    return 0;
}

static struct wg_profile *open_profile(const char *path)
{
    struct wg_profile *profile = NULL;
    expect_success(wg_profile_open(&path, 1, &profile));
    return profile;
}

static const struct wg_trial *full_trial(void)
{
    static const struct wg_trial trial = {
        .key = UINT64_MAX - 5,
        .edit = {.cures = WG_TRIAL_BIT(WG_TRIAL_CURES) - 1,
                 .grid = {4, 5, 6},
                 .block = {32, 2, 1},
                 .pointers = {{1, 8, 24, true, true}, [63] = {2, 0, 32, false, true}},
                 .pointer_count = WG_TRIAL_POINTERS,
                 .register_limit = 64,
                 .bound_threads = 256,
                 .bound_blocks = 2,
                 .swapped_axis = 2,
                 .split_extent = 128,
                 .rewrites_indices = true,
                 .adds_guard = true,
                 .layouts = {{WG_TRIAL_PAD, 7, 8, 1032, 4, 1152, 28, -4, 1ULL << 40}},
                 .layout_count = 1,
                 .coarsen_factor = 4,
                 .coarsen_axis = 1,
                 .ahead_steps = 8,
                 .loops = {{"größe 'a'.cu", 12}},
                 .loop_count = 1,
                 .has_more_loops = true,
                 .ahead_parameters = 1ULL << 63 | 5},
        .result = WG_TRIAL_CLOSE,
        .baseline_us = 1535.25,
        .us = 303.5,
        .noise_us = 0.5,
        .repeats = 9,
        .registers = 40,
        .local_bytes = 16,
        .reason = "none",
    };
    return &trial;
}

static void reading_leaves_format_1_as_it_is(void **state)
{
    struct wg_blob before = read_file(*state);
    struct wg_profile *profile = open_profile(*state);
    const struct wg_class *class = profile->classes;
    assert_int_equal(profile->runs, 2);
    assert_true(profile->wall_ns == 0 && !profile->program.argv && !profile->operations);
    assert_true(class->trial_count == 0 && class->traced_grid_share == 1);
    assert_int_equal(class->least_blocks, wg_geometry_blocks(&class->geometry));
    assert_int_equal(class->most_blocks, class->least_blocks);
    wg_profile_close(profile);
    expect_bytes(*state, before);
    free(before.bytes);
}

static void trials_migrate_the_file_and_come_back_whole(void **state)
{
    struct wg_profile *before = open_profile(*state);
    expect_success(wg_profile_add_trials(*state, &(struct wg_class_trials){1, full_trial(), 1}, 1));
    struct wg_profile *after = open_profile(*state);
    assert_int_equal(after->classes->trial_count, 1);
    assert_memory_equal(after->classes->trials, full_trial(), sizeof(struct wg_trial));
    assert_int_equal(after->classes->launches, before->classes->launches);
    assert_true(after->classes->traced && after->classes->median_ns == before->classes->median_ns);
    assert_string_equal(after->sources->text, before->sources->text);
    assert_int_equal(after->runs, 2);
    wg_profile_close(before);
    wg_profile_close(after);
}

static void later_trials_replace_earlier_ones(void **state)
{
    const struct wg_trial later[] = {{.result = WG_TRIAL_UNTRIED, .reason = "it has no PTX"},
                                     {.edit.cures = 1, .result = WG_TRIAL_DIFFERS}};
    expect_success(wg_profile_add_trials(*state, &(struct wg_class_trials){1, full_trial(), 1}, 1));
    expect_success(wg_profile_add_trials(*state, &(struct wg_class_trials){1, later, 2}, 1));
    struct wg_profile *profile = open_profile(*state);
    assert_int_equal(profile->classes->trial_count, 2);
    assert_string_equal(profile->classes->trials[0].reason, "it has no PTX");
    assert_int_equal(profile->classes->trials[0].edit.register_limit, 0);
    assert_int_equal(profile->classes->trials[1].result, WG_TRIAL_DIFFERS);
    wg_profile_close(profile);
}

static void a_failure_leaves_the_file_alone(void **state)
{
    struct wg_blob before = read_file(*state);
    const struct wg_class_trials classes[] = {{1, full_trial(), 1}, {2, full_trial(), 1}};
    struct wg_error *error = wg_profile_add_trials(*state, classes, 2);
    assert_non_null(strstr(error->message, "it has no class 2"));
    wg_error_destroy(error);
    expect_bytes(*state, before);
    free(before.bytes);
}

static void write_host_side(const char *path)
{
    struct wg_writer *writer = wg_writer_extend(path);
    const struct wg_call_site call = {"cudaMemcpy", "my solver.cu", 12, "output"};
    wg_write_program(writer, &(struct wg_program){(char *[]){"./a b", "", "-n", NULL}, "/run",
                                                  "/run/a b", UINT64_MAX});
    wg_write_runs(writer, 1);
    wg_write_wall_time(writer, 5000);
    wg_write_traced_grid_share(writer, 1, 0.25);
    wg_write_operation(writer, 1, &(struct wg_operation){WG_WAIT, .start_ns = 900}, NULL);
    for (int64_t start_ns = -100; start_ns <= 100; start_ns += 200)
        wg_write_operation(writer, 1,
                           &(struct wg_operation){WG_COPY_TO_HOST, 7, start_ns, 50, 4096, 1, 2,
                                                  .is_pageable = true},
                           &call);
    expect_success(wg_writer_publish(writer));
}

static void the_host_side_comes_back(void **state)
{
    write_host_side(*state);
    struct wg_profile *profile = open_profile(*state);
    const struct wg_recorded_operation *recorded = profile->operations;
    assert_true(profile->runs == 1 && profile->wall_ns == 5000);
    assert_string_equal(profile->program.argv[0], "./a b");
    assert_string_equal(profile->program.argv[1], "");
    assert_null(profile->program.argv[3]);
    assert_true(profile->program.executable_hash == UINT64_MAX);
    assert_true(profile->classes->traced_grid_share == 0.25);
    assert_int_equal(profile->operation_count, 3);
    assert_int_equal(recorded[2].operation.start_ns - recorded[0].operation.start_ns, 1000);
    assert_true(recorded->operation.is_pageable && recorded->operation.bytes == 4096);
    assert_ptr_equal(recorded[0].call, recorded[1].call);
    assert_string_equal(recorded->call->nvtx_range, "output");
    assert_null(recorded[2].call->file);
    wg_profile_close(profile);
}

static void nonsense_is_refused(void **state)
{
    static const char *const damages[][2] = {
        {"UPDATE trial SET class = 9", "a trial"},
        {"UPDATE trial SET us = -1", "a trial"},
        {"UPDATE trial SET cures = 'magic'", "a trial"},
        {"UPDATE trial SET result = 'fine'", "a trial"},
        {"UPDATE trial_setting SET item = 99", "a trial"},
        {"UPDATE trial_setting SET value = 99 WHERE name = 'layout_count'", "a trial"},
        {"UPDATE operation SET call_site = 9", "a copy or wait"},
        {"UPDATE operation SET kind = 'nap'", "a copy or wait"},
        {"UPDATE run SET argv = x'41'", "command line"},
    };
    const char *path = *state;
    write_host_side(path);
    expect_success(wg_profile_add_trials(path, &(struct wg_class_trials){1, full_trial(), 1}, 1));
    struct wg_blob sound = read_file(path);
    for (size_t i = 0; i < WG_COUNT(damages); i++) {
        FILE *file = fopen(path, "w");
        fwrite(sound.bytes, 1, sound.size, file);
        fclose(file);
        run_sql(path, damages[i][0]);
        struct wg_profile *profile;
        struct wg_error *error = wg_profile_open(&path, 1, &profile);
        if (!error || !strstr(error->message, damages[i][1]))
            fail_msg("%s was not refused", damages[i][0]);
        wg_error_destroy(error);
    }
    free(sound.bytes);
}

int main(void)
{
#define ON_A_COPY(test) cmocka_unit_test_setup_teardown(test, copy_format_1, remove_copy)
    const struct CMUnitTest tests[] = {
        ON_A_COPY(reading_leaves_format_1_as_it_is),
        ON_A_COPY(trials_migrate_the_file_and_come_back_whole),
        ON_A_COPY(later_trials_replace_earlier_ones),
        ON_A_COPY(a_failure_leaves_the_file_alone),
        ON_A_COPY(the_host_side_comes_back),
        ON_A_COPY(nonsense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
