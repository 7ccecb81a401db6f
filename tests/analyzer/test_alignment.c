#include "tests/analyzer/expect.h"

/* p: width, the shifts of the loads and of the stores. */
static void shifted(const struct thread *t)
{
    for (uint32_t q = 0; q < 4; q++)
        load(t, q, 1, t->p[0], q * t->threads + t->x + t->p[1]);
    for (uint32_t q = 0; q < 4; q++)
        store(t, 4 + q, 0, t->p[0], q * t->threads + t->x + t->p[2]);
}

TEST(any_shift_off_a_sector_is_found_and_cured)
{
    for (uint32_t seed = 2, i = 0; i < 30; i++) {
        int64_t width = 1 << draw(&seed, 5), shift = draw(&seed, 41) - 20;
        struct run *run =
            record_and_analyse((struct launch){shifted, {8}, {128}, {width, 0, shift}, 0});
        expect_patterns(run, shift * width % 32 ? "0:misaligned" : "");
        if (shift * width % 32) {
            const struct wg_finding *finding = finding_of(run, "misaligned", 0);
            assert_int_equal(finding->lanes_now.address[0] % 32, (shift * width + 320) % 32);
            assert_int_equal(finding->lanes_cured.address[0] % 32, 0);
            expect_text(finding->description, "past a sector boundary");
        }
        run_destroy(run);
    }
}

TEST(shifted_loads_are_harmless)
{
    struct run *run = record_and_analyse((struct launch){shifted, {512}, {256}, {4, 1, 0}, 0});
    assert_int_equal(finding_of(run, "misaligned", 1)->verdict, WG_VERDICT_HARMLESS);
    expect_text(finding_of(run, "misaligned", 1)->advice, "Leave it");
    expect_gain(run, (struct launch){shifted, {512}, {256}, {4, 0, 0}, 0}, 3);
    run_destroy(run);
}

/* p: the pitch, and the width of the ghost layer. */
static void jacobi(const struct thread *t)
{
    int64_t i = (t->y + 1) * t->p[0] + t->x + t->p[1];
    int64_t steps[] = {-t->p[0], -1, 0, 1, t->p[0]};
    for (uint32_t k = 0; k < 5; k++)
        load(t, k, 1, 8, i + steps[k]);
    store(t, 5, 0, 8, i);
}

TEST(stencil_neighbours_have_nothing_to_cure)
{
    struct run *run = record_and_analyse((struct launch){jacobi, {4, 32}, {64, 4}, {264, 4}, 0});
    expect_patterns(run, "1:misaligned");
    const struct wg_finding *finding = finding_of(run, "misaligned", 1);
    assert_int_equal(finding->verdict, WG_VERDICT_HARMLESS);
    assert_true(finding->saved_us == 0);
    expect_text(finding->description, "neighbours");
    run_destroy(run);
}

static void slide(const struct thread *t)
{
    load(t, 0, 1, 4, t->x + t->y);
}

TEST(a_window_that_slides_by_one_element_has_no_rows_to_pad)
{
    struct run *run = record_and_analyse((struct launch){slide, {4, 32}, {64, 4}, {0}, 0});
    assert_int_equal(finding_of(run, "misaligned", 1)->cures, 0);
    run_destroy(run);
}

TEST(an_odd_pitch_is_named_and_padded)
{
    struct run *run = record_and_analyse((struct launch){jacobi, {4, 128}, {64, 4}, {258, 1}, 0});
    expect_patterns(run, "0:misaligned 1:misaligned");
    assert_int_equal(finding_of(run, "misaligned", 0)->pitch_bytes, 258 * 8);
    expect_text(finding_of(run, "misaligned", 0)->advice, "from 258 to 260");
    expect_gain(run, (struct launch){jacobi, {4, 128}, {64, 4}, {260, 4}, 0}, 5);
    run_destroy(run);
}

static void update(const struct thread *t)
{
    load(t, 0, 0, 4, t->y * t->p[0] + t->x);
    store(t, 1, 0, 4, t->y * t->p[0] + t->x);
}

TEST(rows_that_are_updated_in_place_are_padded_to_whole_lines)
{
    struct run *run = record_and_analyse((struct launch){update, {10, 64}, {32, 8}, {321}, 0});
    expect_text(finding_of(run, "misaligned", 0)->advice, "from 321 to 352");
    expect_gain(run, (struct launch){update, {10, 64}, {32, 8}, {352}, 0}, 5);
    run_destroy(run);
}

static void flat_interior(const struct thread *t)
{
    store(t, 0, 0, 4, (t->x / t->p[0] + 1) * (t->p[0] + 2) + t->x % t->p[0] + 1);
}

TEST(a_flat_index_over_an_interior_is_misaligned)
{
    for (int64_t side = 14; side < 1000; side = 3 * side + 1) {
        struct run *run =
            record_and_analyse((struct launch){flat_interior, {64}, {256}, {side}, 0});
        expect_patterns(run, "0:misaligned");
        assert_false(finding_of(run, "misaligned", 0)->saving_is_bound);
        run_destroy(run);
    }
}

/* Nine directions on a periodic square. p: whether it pushes. */
static void stream(const struct thread *t)
{
    for (int access = 0; access < 2; access++) {
        for (int64_t q = 0; q < 9; q++) {
            int64_t shifts = access == t->p[0], dx = (q % 3 - 1) * shifts,
                    dy = (q / 3 - 1) * shifts;
            int64_t i = (q * 256 + (t->y + dy + 256) % 256) * 256 + (t->x + dx + 256) % 256;
            (access ? store : load)(t, 9 * access + q, 1 - access, 4, i);
        }
    }
}

TEST(pushing_is_cured_by_pulling)
{
    struct run *run = record_and_analyse((struct launch){stream, {2, 256}, {128}, {1}, 0});
    expect_patterns(run, "0:misaligned");
    expect_text(finding_of(run, "misaligned", 0)->advice, "Shift the loads instead");
    assert_int_equal(finding_of(run, "misaligned", 0)->location_count, 6);
    expect_gain(run, (struct launch){stream, {2, 256}, {128}, {0}, 0}, 5);
    run_destroy(run);
}

static void pull_from_left(const struct thread *t)
{
    load(t, 0, 1, 4, t->y * 256 + (t->x + 255) % 256);
    store(t, 1, 0, 4, t->y * 256 + t->x);
}

TEST(a_cure_is_drawn_with_a_warp_that_does_not_wrap)
{
    struct run *run = record_and_analyse((struct launch){pull_from_left, {1, 64}, {256}, {0}, 0});
    const struct wg_lanes *cured = &finding_of(run, "misaligned", 1)->lanes_cured;
    assert_int_equal(cured->address[0] % 32, 0);
    assert_int_equal(cured->address[WG_LANES - 1] - cured->address[0], 124);
    run_destroy(run);
}

static void window(const struct thread *t)
{
    for (int64_t k = 0; k < 9; k++)
        load(t, 0, 1, 4, t->x + k);
    store(t, 1, 0, 4, t->x);
}

TEST(a_sliding_window_has_nothing_to_cure)
{
    struct run *run = record_and_analyse((struct launch){window, {32}, {256}, {0}, 0});
    expect_text(finding_of(run, "misaligned", 1)->description, "neighbours");
    run_destroy(run);
}

static void odd_blocks(const struct thread *t)
{
    store(t, 0, 0, 4, t->x);
}

TEST(an_odd_block_size_is_blamed)
{
    struct run *run = record_and_analyse((struct launch){odd_blocks, {256}, {100}, {0}, 0});
    expect_text(finding_of(run, "misaligned", 0)->advice, "104 elements instead of 100");
    run_destroy(run);
}

TEST(a_ghost_cell_is_padded_to_a_line_where_the_pitch_allows)
{
    struct run *run = record_and_analyse((struct launch){jacobi, {4, 32}, {64, 4}, {272, 1}, 0});
    for (int array = 0; array < 2; array++)
        expect_text(finding_of(run, "misaligned", array)->advice, "15 more elements");
    run_destroy(run);
    run = record_and_analyse((struct launch){jacobi, {4, 32}, {64, 4}, {260, 1}, 0});
    expect_text(finding_of(run, "misaligned", 0)->advice, "3 more elements");
    run_destroy(run);
}

static void every_third_row(const struct thread *t)
{
    for (uint32_t k = 0; k < 2; k++)
        load(t, k, 1, 8, (3 * t->y + k) * 258 + t->x);
    store(t, 2, 0, 8, 3 * t->y * 258 + t->x);
}

TEST(a_step_over_several_rows_is_not_taken_for_the_pitch)
{
    struct run *run =
        record_and_analyse((struct launch){every_third_row, {4, 32}, {64, 4}, {0}, 0});
    assert_int_equal(finding_of(run, "misaligned", 0)->pitch_bytes, 258 * 8);
    run_destroy(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shift_off_a_sector_is_found_and_cured),
        cmocka_unit_test(shifted_loads_are_harmless),
        cmocka_unit_test(stencil_neighbours_have_nothing_to_cure),
        cmocka_unit_test(a_window_that_slides_by_one_element_has_no_rows_to_pad),
        cmocka_unit_test(an_odd_pitch_is_named_and_padded),
        cmocka_unit_test(rows_that_are_updated_in_place_are_padded_to_whole_lines),
        cmocka_unit_test(a_flat_index_over_an_interior_is_misaligned),
        cmocka_unit_test(pushing_is_cured_by_pulling),
        cmocka_unit_test(a_cure_is_drawn_with_a_warp_that_does_not_wrap),
        cmocka_unit_test(a_sliding_window_has_nothing_to_cure),
        cmocka_unit_test(an_odd_block_size_is_blamed),
        cmocka_unit_test(a_ghost_cell_is_padded_to_a_line_where_the_pitch_allows),
        cmocka_unit_test(a_step_over_several_rows_is_not_taken_for_the_pitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
