#include "kernels/multigrid/reference.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void reference_reaches_the_nas_norms(void **state)
{
    (void)state;
    for (int nas_class = WG_MG_CLASS_S; nas_class <= WG_MG_CLASS_W; nas_class++) {
        struct wg_mg_problem problem = wg_mg_problem_of_class(nas_class);
        assert_true(wg_mg_check_norm("norm", wg_mg_reference_solve(problem), problem.nas_norm));
    }
}

static void the_wrong_smoother_fails_the_check(void **state)
{
    (void)state;
    struct wg_mg_problem problem = wg_mg_problem_of_class(WG_MG_CLASS_S);
    problem.smoother = wg_mg_problem_of_class(WG_MG_CLASS_B).smoother;
    assert_false(wg_mg_check_norm("norm", wg_mg_reference_solve(problem), problem.nas_norm));
}

static void only_rounding_noise_is_forgiven(void **state)
{
    (void)state;
    assert_true(wg_mg_check_norm("converged", 5.8e-17, 4.1e-17));
    assert_true(wg_mg_check_norm("exact", 5.8e-17, 0));
    assert_false(wg_mg_check_norm("not converged", 1e-14, 4.1e-17));
    double least_published = wg_mg_problem_of_class(WG_MG_CLASS_B).nas_norm;
    assert_false(wg_mg_check_norm("class B", least_published * (1 + 2e-8), least_published));
}

static void charges_are_distinct_and_cancel(void **state)
{
    (void)state;
    for (int levels = 2; levels <= 5; levels++) {
        struct wg_mg_charge charges[WG_MG_CHARGES];
        wg_mg_problem_charges(levels, charges);
        double total = 0;
        for (const struct wg_mg_charge *a = charges; a < charges + WG_MG_CHARGES; a++) {
            total += a->value;
            for (const struct wg_mg_charge *b = charges; b < a; b++)
                assert_true(a->x != b->x || a->y != b->y || a->z != b->z);
        }
        assert_true(total == 0);
    }
}

static struct wg_mg_solver *coarse;

static bool correct_elsewhere(struct wg_mg_solver *solver, int level)
{
    if (level != coarse->problem.levels)
        return false;
    size_t bytes = sizeof(double) << 3 * level;
    memcpy(coarse->levels[level].r, solver->levels[level].r, bytes);
    wg_mg_correct(coarse, level);
    memcpy(solver->levels[level].u, coarse->levels[level].u, bytes);
    return true;
}

static void coarse_levels_can_be_solved_elsewhere(void **state)
{
    (void)state;
    const struct wg_mg_problem problem = wg_mg_problem_of_class(WG_MG_CLASS_S);
    for (int levels = 1; levels < problem.levels; levels++) {
        coarse = wg_mg_reference_create((struct wg_mg_problem){levels, 0, problem.smoother, 0});
        struct wg_mg_solver *solver = wg_mg_reference_create(problem);
        struct wg_mg_operators operators = *solver->operators;
        operators.delegate = correct_elsewhere;
        solver->operators = &operators;
        wg_mg_reference_start(solver);
        for (int i = 0; i < problem.iterations; i++)
            wg_mg_iterate(solver);
        assert_true(wg_mg_reference_norm(coarse) > 0);
        assert_true(wg_mg_check_norm("norm", wg_mg_reference_norm(solver), problem.nas_norm));
        wg_mg_reference_destroy(solver);
        wg_mg_reference_destroy(coarse);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reference_reaches_the_nas_norms),
        cmocka_unit_test(the_wrong_smoother_fails_the_check),
        cmocka_unit_test(only_rounding_noise_is_forgiven),
        cmocka_unit_test(charges_are_distinct_and_cancel),
        cmocka_unit_test(coarse_levels_can_be_solved_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
