#include "kernels/lbm/lattice.h"
#include "kernels/lbm/truth.h"
#include "kernels/lbm/vtk.h"

#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void directions_come_in_opposite_pairs(void **state)
{
    (void)state;
    double total_weight = 0;
    for (int q = 0; q < WG_LBM_DIRECTIONS; q++) {
        total_weight += wg_lbm_weight(q);
        for (int axis = 0; axis < 3; axis++)
            assert_true(wg_lbm_velocity(q, axis) == -wg_lbm_velocity(wg_lbm_opposite(q), axis));
    }
    assert_true(fabs(total_weight - 1) < 1e-15);
}

static void reference_follows_taylor_green(void **state)
{
    (void)state;
    assert_true(wg_lbm_check_taylor_green(wg_lbm_reference_solve));
}

static void reference_matches_ghia(void **state)
{
    (void)state;
    assert_true(wg_lbm_check_cavity(wg_lbm_reference_solve));
}

static double solve_one_step_short(const struct wg_lbm_flow *flow, struct wg_lbm_cell *field)
{
    struct wg_lbm_flow shorter = *flow;
    shorter.steps--;
    return wg_lbm_reference_solve(&shorter, field);
}

static void a_missing_step_fails_the_checks(void **state)
{
    (void)state;
    assert_false(wg_lbm_check_taylor_green(solve_one_step_short));
    assert_false(
        wg_lbm_check_against_reference(solve_one_step_short, (struct wg_extent){9, 7, 3}, 1e-5));
}

static void any_cavity_keeps_its_mass(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int trial = 0; trial < 20; trial++) {
        struct wg_extent size = {1 + rand_r(&seed) % 9, 1 + rand_r(&seed) % 9,
                                 1 + rand_r(&seed) % 3};
        struct wg_lbm_flow flow = wg_lbm_cavity(size, 5, 30);
        struct wg_lbm_cell field[9 * 9 * 3];
        wg_lbm_reference_solve(&flow, field);
        double excess = 0;
        for (size_t i = 0; i < wg_extent_count(size); i++)
            excess += field[i].density - 1;
        assert_true(fabs(excess) < 1e-11);
    }
}

static void vortices_stay_slow_in_an_oblong_box(void **state)
{
    (void)state;
    enum { SHORT = 4, LONG = 512 };
    const struct wg_extent sizes[] = {{SHORT, LONG, 1}, {LONG, SHORT, 1}};
    static struct wg_lbm_cell field[SHORT * LONG];
    for (int i = 0; i < WG_LENGTH(sizes); i++) {
        struct wg_lbm_flow flow = wg_lbm_taylor_green(sizes[i], 0, 3);
        wg_lbm_reference_solve(&flow, field);
        for (int at = 0; at < WG_LENGTH(field); at++)
            assert_true(hypot(field[at].velocity[0], field[at].velocity[1]) < 0.02);
    }
}

static void vtk_holds_big_endian_floats(void **state)
{
    (void)state;
    static const char ending[] = "LOOKUP_TABLE default\n\x3f\x80\0\0\n"
                                 "VECTORS velocity float\n\x3f\0\0\0\0\0\0\0\xc0\0\0\0\n";
    const struct wg_lbm_cell cell = {1, {0.5, 0, -2}};
    char *bytes;
    size_t length;
    FILE *file = open_memstream(&bytes, &length);
    assert_true(wg_lbm_write_vtk(file, (struct wg_extent){1, 1, 1}, &cell));
    fclose(file);
    assert_non_null(strstr(bytes, "DIMENSIONS 1 1 1\n"));
    assert_memory_equal(bytes + length - (sizeof ending - 1), ending, sizeof ending - 1);
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directions_come_in_opposite_pairs),
        cmocka_unit_test(reference_follows_taylor_green),
        cmocka_unit_test(reference_matches_ghia),
        cmocka_unit_test(a_missing_step_fails_the_checks),
        cmocka_unit_test(any_cavity_keeps_its_mass),
        cmocka_unit_test(vortices_stay_slow_in_an_oblong_box),
        cmocka_unit_test(vtk_holds_big_endian_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
