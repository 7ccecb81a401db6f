/* Structs, strides, runs and gathers. */
#include "tests/analyzer/expect.h"

#include "base/mix.h"

/* p: width, elements per record, a mask of the fields used, iterations of a grid-stride loop. */
static void read_fields(const struct thread *t)
{
    for (int64_t i = t->flat; i < t->threads * t->p[3]; i += t->threads) {
        for (uint32_t field = 0; field < t->p[1]; field++)
            if (t->p[2] >> field & 1)
                load(t, field, 1, t->p[0], i * t->p[1] + field);
        store(t, 40, 0, 4, i);
    }
}

TEST(any_record_is_named_with_its_size)
{
    for (uint32_t seed = 1, i = 0; i < 40; i++) {
        int64_t width = 1 << draw(&seed, 5), fields = 2 + draw(&seed, 20);
        int64_t used = i % 3 ? 1 + draw(&seed, (1 << fields) - 1) : 1 << draw(&seed, fields);
        struct launch launch = {
            read_fields, {4, 3}, {64, 2}, {width, fields, used, 1 + draw(&seed, 3)}, 0};
        struct run *run = record(launch);
        run->options.ranks_shapes = false;
        analyse(run);
        const char *pattern = used & (used - 1) ? "struct" : "strided";
        const struct wg_finding *finding = finding_of(run, pattern, 1);
        assert_int_equal(finding->stride_bytes, width * fields);
        assert_int_equal(finding->element_bytes, width);
        assert_int_equal(finding->location_count, __builtin_popcountll(used));
        /* The cure leaves every request one run. */
        for (int lane = 1; lane < WG_LANES; lane++)
            assert_int_equal(
                finding->lanes_cured.address[lane] - finding->lanes_cured.address[lane - 1], width);
        run_destroy(run);
    }
}

static void mixed_fields(const struct thread *t)
{
    load(t, 0, 1, 8, 3 * t->x);
    load(t, 1, 1, 4, 6 * t->x + 2);
    load(t, 2, 1, 1, 24 * t->x + 13);
}

TEST(fields_of_mixed_sizes_are_one_finding)
{
    struct run *run = record_and_analyse((struct launch){mixed_fields, {32}, {128}, {0}, 0});
    expect_patterns(run, "1:struct");
    expect_text(finding_of(run, "struct", 1)->description,
                "3 fields (13 bytes) of consecutive 24-byte");
    run_destroy(run);
}

/* p: the steps between threads and between fields. */
static void lattice(const struct thread *t)
{
    for (uint32_t q = 0; q < 9; q++)
        load(t, q, 1, 4, t->x * t->p[0] + q * t->p[1]);
    for (uint32_t q = 0; q < 9; q++)
        store(t, 9 + q, 0, 4, t->x * t->p[0] + q * t->p[1]);
}

TEST(the_promise_for_a_struct_is_what_its_arrays_would_take)
{
    struct run *run = record_and_analyse((struct launch){lattice, {256}, {256}, {9, 1}, 0});
    expect_patterns(run, "0:struct 1:struct");
    assert_int_equal(finding_of(run, "struct", 0)->verdict, WG_VERDICT_FIX);
    assert_int_equal(finding_of(run, "struct", 0)->access, WG_ACCESS_STORE);
    expect_gain(run, (struct launch){lattice, {256}, {256}, {1, 1 << 16}, 0}, 5);
    run_destroy(run);
}

static void stride(const struct thread *t)
{
    load(t, 0, 1, 4, (1 << 22) + t->x * t->p[0]);
    store(t, 1, 0, 4, t->x);
}

TEST(strides_of_any_size_and_sign_are_strided)
{
    static const int64_t strides[] = {2, 3, -2, -7, 16, 33, 1000, -1024};
    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        struct run *run = record_and_analyse((struct launch){stride, {16}, {256}, {strides[i]}, 0});
        expect_patterns(run, "1:strided");
        assert_true(finding_of(run, "strided", 1)->stride_bytes == 4.0 * strides[i]);
        run_destroy(run);
    }
}

TEST(the_promise_for_a_stride_is_what_a_compact_array_would_take)
{
    struct run *run = record_and_analyse((struct launch){stride, {1024}, {256}, {8}, 0});
    assert_int_equal(finding_of(run, "strided", 1)->verdict, WG_VERDICT_FIX);
    expect_gain(run, (struct launch){stride, {1024}, {256}, {1}, 0}, 5);
    run_destroy(run);
}

static void red_black(const struct thread *t)
{
    if ((t->x + t->y) % 2 == 0)
        store(t, 0, 0, 8, t->y * 256 + t->x);
    load(t, 1, 1, 4, (t->y * 256 + t->x) / 4 * 16 + t->x % 4);
    for (uint32_t k = 0; k < 3; k++)
        load(t, 2 + k, 2, 8, t->y * 1024 + 2 * t->x + k);
}

TEST(checkerboards_clusters_and_coarsening_stencils_are_strided)
{
    expect_launch((struct launch){red_black, {4, 8}, {64, 4}, {0}, 0},
                  "0:strided 1:strided 2:strided");
}

/* p: the run's length, how many sites the loop is unrolled into, and whether threads interleave. */
static void chunk(const struct thread *t)
{
    for (int64_t k = 0; k < t->p[0]; k++)
        load(t, k % t->p[1], 1, 4, t->p[2] ? k * t->threads + t->x : t->x * t->p[0] + k);
    store(t, 100, 0, 4, t->x);
}

TEST(runs_are_found_however_they_are_unrolled)
{
    static const int64_t shapes[][2] = {{4, 1}, {8, 4}, {48, 4}, {100, 16}, {64, 64}, {256, 32}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        expect_launch((struct launch){chunk, {8}, {64}, {shapes[i][0], shapes[i][1]}, 0},
                      "1:per-thread-run");
}

TEST(the_promise_for_runs_is_what_interleaving_would_take)
{
    struct run *run = record((struct launch){chunk, {128}, {128}, {64, 4}, 0});
    analyse(run);
    assert_int_equal(finding_of(run, "per-thread-run", 1)->cures, WG_CURE(TILE));
    close_loop(run, false);
    analyse(run);
    assert_int_equal(finding_of(run, "per-thread-run", 1)->cures, WG_CURE(INTERLEAVE));
    expect_gain(run, (struct launch){chunk, {128}, {128}, {64, 4, 1}, 0}, 8);
    run_destroy(run);
}

static void sparse_rows(const struct thread *t)
{
    int64_t begin = 12 * t->x + wg_mix32(t->x) % 11,
            end = 12 * (t->x + 1) + wg_mix32(t->x + 1) % 11;
    for (int64_t k = begin; k < end; k++) {
        uint32_t site = end - k <= (end - begin) % 2 ? 4 : (k - begin) % 2 * 2;
        load(t, site, 1, 8, k);
        load(t, site + 1, 2, 8, wg_mix32(k) >> 14);
    }
    store(t, 6, 0, 8, t->x);
}

static void probe_table(const struct thread *t)
{
    for (int64_t k = 0; k < 8; k++)
        load(t, 0, 1, 4, (wg_mix32(t->x) >> 10) + k);
    store(t, 1, 0, 4, t->x);
}

TEST(runs_that_the_data_picks_cannot_be_stored_interleaved)
{
    struct run *run = record((struct launch){probe_table, {256}, {128}, {0}, 0});
    close_loop(run, true);
    analyse(run);
    const struct wg_finding *finding = finding_of(run, "per-thread-run", 1);
    expect_text(finding->advice, "Sort the work");
    assert_true(finding->saving_is_bound);
    run_destroy(run);
}

TEST(csr_rows_are_runs_and_their_columns_a_gather)
{
    expect_launch((struct launch){sparse_rows, {16}, {128}, {0}, 0},
                  "1:per-thread-run 2:irregular");
}

/* p: one index in this many is random. */
static void gather(const struct thread *t)
{
    load(t, 0, 1, 4, (wg_mix32(t->x) >> 8) % t->p[0] == 0 ? wg_mix32(~t->x) >> 8 : t->x);
    store(t, 1, 0, 4, t->x);
}

TEST(nearly_sorted_gathers_are_irregular)
{
    for (int64_t rarity = 2; rarity < 100; rarity *= 3)
        expect_launch((struct launch){gather, {64}, {256}, {rarity}, 0}, "1:irregular");
}

TEST(a_random_gather_is_inherent_and_stays_in_the_fixed_time)
{
    struct run *run = record_and_analyse((struct launch){gather, {512}, {256}, {1}, 0});
    const struct wg_finding *finding = finding_of(run, "irregular", 1);
    assert_int_equal(finding->verdict, WG_VERDICT_INHERENT);
    assert_true(finding->saving_is_bound);
    assert_true(run->report.predicted_fixed_us == run->report.prediction.time_us);
    assert_int_equal(run->report.block_shape_count, 0);
    run_destroy(run);
}

/* p: one lane in this many works. */
static void masked(const struct thread *t)
{
    if (t->x % t->p[0] != 0)
        return;
    load(t, 0, 1, 8, t->x);
    store(t, 1, 0, 8, t->x);
}

TEST(idle_threads_go_with_the_stride_that_they_cause)
{
    struct run *run = record_and_analyse((struct launch){masked, {2048}, {256}, {4}, 0});
    expect_patterns(run, "0:strided 1:strided");
    expect_text(finding_of(run, "strided", 0)->description, "one lane in 4");
    expect_gain(run, (struct launch){masked, {512}, {256}, {1}, 0}, 3);
    run_destroy(run);
}

/* p: width and stride. */
static void update(const struct thread *t)
{
    load(t, 0, 0, t->p[0], t->x * t->p[1]);
    store(t, 1, 0, t->p[0], t->x * t->p[1]);
}

TEST(a_compacted_array_has_the_traffic_of_a_compact_one)
{
    for (int64_t width = 1; width <= 16; width *= 4) {
        struct run *run = record_and_analyse((struct launch){update, {512}, {256}, {width, 20}, 0});
        expect_gain(run, (struct launch){update, {512}, {256}, {width, 1}, 0}, 1);
        run_destroy(run);
    }
}

static void tile_with_halo(const struct thread *t)
{
    for (int64_t i = t->tx; i < 34 * 8; i += 128)
        load(t, 0, 1, 8, (t->by * 8 + i / 34) * 258 + t->bx * 32 + i % 34);
}

TEST(the_rows_of_a_tile_are_no_gather)
{
    struct run *run = record_and_analyse((struct launch){tile_with_halo, {8, 32}, {128}, {0}, 0});
    for (size_t i = 0; i < run->report.finding_count; i++)
        assert_string_not_equal(run->report.findings[i].pattern, "irregular");
    run_destroy(run);
}

/* p: a multiplier and a modulus, or 0 to reverse the bits. */
static void permuted(const struct thread *t)
{
    int64_t reversed = 0;
    for (int bit = 0; bit < 16; bit++)
        reversed |= (t->x >> bit & 1) << (15 - bit);
    load(t, 0, 1, 4, t->p[0] ? t->x * t->p[0] % t->p[1] : reversed);
    store(t, 1, 0, 4, t->x);
}

TEST(hashes_with_a_constant_stride_are_no_columns)
{
    expect_launch((struct launch){permuted, {256}, {256}, {1013, 65521}, 0}, "1:irregular");
    expect_launch((struct launch){permuted, {256}, {256}, {0}, 0}, "1:irregular");
    /* This one is the transposition of 256 rows. */
    expect_launch((struct launch){permuted, {256}, {256}, {256, 65535}, 0}, "1:transposed");
}

/* Each of several passes goes through a run of 16 in two steps, unrolled eightfold, and a rest. */
static void repeated_run(const struct thread *t)
{
    for (int pass = 0; pass < 5; pass++)
        for (uint32_t k = 0; k < 18; k++)
            load(t, k < 16 ? k % 8 : k, 1, 4, t->x * 18 + k);
}

TEST(a_run_is_found_in_a_short_inner_loop)
{
    expect_launch((struct launch){repeated_run, {8}, {64}, {0}, 0}, "1:per-thread-run");
}

/* p: the pitch and the pixel, in floats. */
static void green(const struct thread *t)
{
    store(t, 0, 0, 4, t->y * t->p[0] + t->x * t->p[1] + t->p[1] / 2);
}

TEST(the_rows_of_a_pitched_image_stay_aligned_when_it_is_split)
{
    struct run *run = record_and_analyse((struct launch){green, {10, 128}, {32, 8}, {1024, 3}, 0});
    expect_gain(run, (struct launch){green, {10, 128}, {32, 8}, {384, 1}, 0}, 2);
    run_destroy(run);
}

TEST(a_store_is_listed_before_loads_with_as_many_sectors)
{
    struct run *run = record_and_analyse((struct launch){update, {16}, {256}, {4, 8}, 0});
    assert_true(finding_of(run, "strided", 0)->locations[0].offset > 0);
    run_destroy(run);
}

static void row_of_records(const struct thread *t)
{
    for (int64_t k = 0; k < 40; k++)
        load(t, k % 4, 1, 4, (t->x * 40 + k) * 20);
}

TEST(a_run_of_large_records_is_a_run_with_gaps)
{
    struct run *run = record_and_analyse((struct launch){row_of_records, {8}, {64}, {0}, 0});
    expect_text(finding_of(run, "per-thread-run", 1)->advice, "skips most of each run");
    run_destroy(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_that_the_data_picks_cannot_be_stored_interleaved),
        cmocka_unit_test(any_record_is_named_with_its_size),
        cmocka_unit_test(fields_of_mixed_sizes_are_one_finding),
        cmocka_unit_test(the_promise_for_a_struct_is_what_its_arrays_would_take),
        cmocka_unit_test(strides_of_any_size_and_sign_are_strided),
        cmocka_unit_test(the_promise_for_a_stride_is_what_a_compact_array_would_take),
        cmocka_unit_test(checkerboards_clusters_and_coarsening_stencils_are_strided),
        cmocka_unit_test(runs_are_found_however_they_are_unrolled),
        cmocka_unit_test(the_promise_for_runs_is_what_interleaving_would_take),
        cmocka_unit_test(csr_rows_are_runs_and_their_columns_a_gather),
        cmocka_unit_test(nearly_sorted_gathers_are_irregular),
        cmocka_unit_test(a_random_gather_is_inherent_and_stays_in_the_fixed_time),
        cmocka_unit_test(idle_threads_go_with_the_stride_that_they_cause),
        cmocka_unit_test(a_compacted_array_has_the_traffic_of_a_compact_one),
        cmocka_unit_test(the_rows_of_a_tile_are_no_gather),
        cmocka_unit_test(hashes_with_a_constant_stride_are_no_columns),
        cmocka_unit_test(a_run_is_found_in_a_short_inner_loop),
        cmocka_unit_test(the_rows_of_a_pitched_image_stay_aligned_when_it_is_split),
        cmocka_unit_test(a_store_is_listed_before_loads_with_as_many_sectors),
        cmocka_unit_test(a_run_of_large_records_is_a_run_with_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
