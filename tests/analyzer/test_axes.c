/* Swapped axes, transposes, narrow blocks and the ranking of block shapes. */
#include "tests/analyzer/expect.h"

#include <string.h>

enum { SIDE = 512 };

static void blur(const struct thread *t, int64_t row, int64_t column)
{
    for (uint32_t k = 0; k < 3; k++)
        load(t, k, 1, 4, (row + k) * SIDE + column);
    store(t, 3, 0, 4, (row + 1) * SIDE + column);
}

static void by_rows(const struct thread *t)
{
    blur(t, t->y, t->x);
}

static void by_columns(const struct thread *t)
{
    blur(t, t->x, t->y);
}

TEST(swapped_axes_share_one_cure)
{
    struct run *run = record_and_analyse((struct launch){by_columns, {16, 64}, {32, 8}, {0}, 0});
    expect_patterns(run, "0:swapped-axes 1:swapped-axes");
    const struct wg_finding *first = &run->report.findings[0], *second = &run->report.findings[1];
    expect_text(first->advice, "threadIdx.x and threadIdx.y");
    assert_int_equal(first->pitch_bytes, 4 * SIDE);
    assert_int_equal(second->verdict, WG_VERDICT_FIX);
    assert_true(first->saved_us == second->saved_us && !first->repeats_cure &&
                second->repeats_cure);
    expect_gain(run, (struct launch){by_rows, {16, 64}, {32, 8}, {0}, 0}, 4);
    run_destroy(run);
}

static void flat_columns(const struct thread *t)
{
    blur(t, t->x % SIDE, t->x / SIDE);
}

/* As GCC lays out a directive loop nest: a chunk of the outer loop per block, lanes on the inner.
 */
static void gangs(const struct thread *t)
{
    for (int64_t column = 8 * t->bx; column < 8 * (t->bx + 1); column++)
        for (int64_t row = t->tx; row < 256; row += 32)
            blur(t, row, column);
}

TEST(columns_are_found_whatever_walks_along_the_rows)
{
    const char *both = "0:swapped-axes 1:swapped-axes";
    expect_launch((struct launch){by_columns, {2, 64}, {256}, {0}, 0}, both);
    expect_launch((struct launch){flat_columns, {256}, {256}, {0}, 0}, both);
    expect_launch((struct launch){gangs, {16}, {32}, {0}, 0}, both);
}

static void swapped_product(const struct thread *t)
{
    for (int64_t k = 0; k < 16; k++) {
        load(t, 0, 1, 4, t->x * 128 + k);
        load(t, 1, 2, 4, k * 128 + t->y);
    }
    load(t, 2, 3, 4, t->x);
    store(t, 3, 0, 4, t->x * 128 + t->y);
}

TEST(one_swap_cures_a_matrix_product)
{
    expect_launch((struct launch){swapped_product, {4, 16}, {32, 8}, {0}, 0},
                  "0:swapped-axes 1:swapped-axes");
}

/* p: whether it is the store that goes down columns. */
static void transpose(const struct thread *t)
{
    int64_t x = t->threads == t->p[1] ? t->x % 256 : t->x,
            y = t->threads == t->p[1] ? t->x / 256 : t->y;
    load(t, 0, 1, 4, t->p[0] ? y * 256 + x : x * 256 + y);
    store(t, 1, 0, 4, t->p[0] ? x * 256 + y : y * 256 + x);
}

TEST(rows_against_columns_is_a_transpose)
{
    expect_launch((struct launch){transpose, {8, 32}, {32, 8}, {1}, 0}, "0:transposed");
    expect_launch((struct launch){transpose, {16, 16}, {16, 16}, {0}, 0}, "1:transposed");
    expect_launch((struct launch){transpose, {512}, {128}, {0, 256 * 256}, 0}, "1:transposed");
}

static void pack_face(const struct thread *t)
{
    load(t, 0, 1, 8, (t->y * 64 + t->x) * 100 + 1);
    store(t, 1, 0, 8, t->y * 64 + t->x);
}

TEST(a_lone_column_is_only_strided)
{
    expect_launch((struct launch){pack_face, {2, 8}, {32, 8}, {0}, 0}, "1:strided");
}

static void laplace(const struct thread *t)
{
    int64_t i = ((t->z + 1) * 64 + t->y) * 128 + t->x;
    load(t, 0, 1, 4, i - 128 * 64);
    load(t, 1, 1, 4, i - 128);
    load(t, 2, 1, 4, i);
    load(t, 3, 1, 4, i + 128);
    store(t, 4, 0, 4, i);
}

static struct launch laplace_in(const uint32_t block[3])
{
    return (struct launch){laplace,
                           {128 / block[0], 64 / block[1], 32 / block[2]},
                           {block[0], block[1], block[2]},
                           {0},
                           0};
}

TEST(a_narrow_block_gets_a_shape_that_keeps_its_promise)
{
    struct run *run = record_and_analyse(laplace_in((uint32_t[]){2, 16, 8}));
    expect_patterns(run, "0:narrow-block 1:narrow-block");
    expect_text(run->report.findings[0].advice, "instead of 2×16×8");
    assert_int_equal(run->report.findings[0].verdict, WG_VERDICT_FIX);
    assert_true(run->report.block_shapes[0].block[0] >= 32);
    expect_gain(run, laplace_in(run->report.block_shapes[0].block), 3);
    run_destroy(run);
}

TEST(one_thread_along_x_is_a_narrow_block)
{
    expect_launch((struct launch){by_rows, {64, 2}, {1, 128}, {0}, 0},
                  "0:narrow-block 1:narrow-block");
}

TEST(ranked_shapes_match_real_launches_in_those_shapes)
{
    struct run *run = record_and_analyse(laplace_in((uint32_t[]){32, 4, 2}));
    assert_true(run->report.block_shape_count > 10);
    for (size_t i = 1; i < run->report.block_shape_count; i++)
        assert_true(run->report.block_shapes[i - 1].predicted_us <=
                    run->report.block_shapes[i].predicted_us);
    for (size_t i = 0; i < run->report.block_shape_count; i += 9) {
        const struct wg_block_shape *shape = &run->report.block_shapes[i];
        run->report.predicted_fixed_us = shape->predicted_us;
        expect_gain(run, laplace_in(shape->block), 5);
    }
    run_destroy(run);
}

static void two_rows_each(const struct thread *t)
{
    for (uint32_t k = 0; k < 2; k++)
        store(t, k, 0, 4, (t->by * 8 + 4 * k + t->ty) * 256 + t->x);
}

static void tiled(const struct thread *t)
{
    by_rows(t);
    line_access(t, 4, WG_SPACE_SHARED, WG_ACCESS_STORE, 4, 4 * t->tx);
}

TEST(shapes_that_the_code_forbids_are_not_ranked)
{
    struct run *run = record_and_analyse((struct launch){two_rows_each, {8, 16}, {32, 4}, {0}, 0});
    assert_true(run->report.block_shape_count > 1);
    for (size_t i = 0; i < run->report.block_shape_count; i++)
        assert_int_equal(run->report.block_shapes[i].block[1], 4);
    run_destroy(run);
    run = record_and_analyse((struct launch){tiled, {8, 16}, {32, 4}, {0}, 0});
    assert_int_equal(run->report.block_shape_count, 0);
    run_destroy(run);
}

static void cube(const struct thread *t)
{
    load(t, 0, 1, 4, (t->z * 64 + t->y) * 64 + t->x);
    store(t, 1, 0, 4, (t->z * 64 + t->y) * 64 + t->x);
}

TEST(a_tiny_cubic_block_is_widened_and_enlarged)
{
    struct run *run = record_and_analyse((struct launch){cube, {16, 16, 16}, {4, 4, 4}, {0}, 0});
    assert_true(run->report.block_shape_count > 0);
    expect_gain(run, (struct launch){cube, {1, 16, 64}, {64, 4, 1}, {0}, 0}, 5);
    run_destroy(run);
}

/* p: whether the axes are swapped. Each thread has four neighbouring elements. */
static void coarsened(const struct thread *t)
{
    for (uint32_t j = 0; j < 4; j++)
        store(t, j, 0, 4, t->p[0] ? t->x * 512 + 4 * t->y + j : (4 * t->y + j) * 512 + t->x);
}

TEST(turned_lanes_start_on_the_first_element)
{
    struct run *run = record_and_analyse((struct launch){coarsened, {16, 16}, {32, 8}, {1}, 0});
    expect_patterns(run, "0:swapped-axes");
    expect_gain(run, (struct launch){coarsened, {16, 16}, {32, 8}, {0}, 0}, 1);
    run_destroy(run);
}

TEST(a_narrow_block_trades_its_extents_with_its_axes)
{
    struct run *run = record_and_analyse((struct launch){coarsened, {128, 2}, {4, 64}, {1}, 0});
    expect_text(finding_of(run, "swapped-axes", 0)->advice, "64×4×1 instead of 4×64×1");
    expect_gain(run, (struct launch){coarsened, {8, 32}, {64, 4}, {0}, 0}, 3);
    run_destroy(run);
}

static void eliminate(const struct thread *t)
{
    load(t, 0, 1, 4, t->x * SIDE);
    load(t, 1, 0, 4, t->x * SIDE + t->y);
    store(t, 2, 0, 4, t->x * SIDE + t->y);
}

TEST(a_factor_for_each_row_is_cured_by_the_swap)
{
    expect_launch((struct launch){eliminate, {8, 8}, {16, 16}, {0}, 0},
                  "0:swapped-axes 1:swapped-axes");
}

/* p: floats per record. */
static void field_by_columns(const struct thread *t)
{
    store(t, 0, 0, 4, (t->x * SIDE + t->y) * t->p[0]);
}

TEST(a_swap_that_leaves_gaps_says_so)
{
    for (int64_t floats = 1; floats <= 4; floats += 3) {
        struct run *run =
            record_and_analyse((struct launch){field_by_columns, {4, 8}, {32, 8}, {floats}, 0});
        const struct wg_finding *finding = finding_of(run, "swapped-axes", 0);
        assert_int_equal(has_note(&finding->notes, "Lanes will then be"), floats > 1);
        assert_int_equal(finding->lanes_cured.address[1] - finding->lanes_cured.address[0],
                         4 * floats);
        run_destroy(run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(swapped_axes_share_one_cure),
        cmocka_unit_test(columns_are_found_whatever_walks_along_the_rows),
        cmocka_unit_test(one_swap_cures_a_matrix_product),
        cmocka_unit_test(rows_against_columns_is_a_transpose),
        cmocka_unit_test(a_lone_column_is_only_strided),
        cmocka_unit_test(a_narrow_block_gets_a_shape_that_keeps_its_promise),
        cmocka_unit_test(one_thread_along_x_is_a_narrow_block),
        cmocka_unit_test(ranked_shapes_match_real_launches_in_those_shapes),
        cmocka_unit_test(shapes_that_the_code_forbids_are_not_ranked),
        cmocka_unit_test(a_tiny_cubic_block_is_widened_and_enlarged),
        cmocka_unit_test(turned_lanes_start_on_the_first_element),
        cmocka_unit_test(a_narrow_block_trades_its_extents_with_its_axes),
        cmocka_unit_test(a_factor_for_each_row_is_cured_by_the_swap),
        cmocka_unit_test(a_swap_that_leaves_gaps_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
