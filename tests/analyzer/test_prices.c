/* What a price must not leave out. */
#include "analyzer/findings/finding.h"
#include "tests/analyzer/expect.h"

TEST(a_cure_that_slows_the_kernel_shows_its_loss)
{
    struct wg_finding finding = {0};
    wg_finding_price(&(struct wg_kernel_analysis){.prediction.time_us = 100}, 150, &finding);
    assert_float_equal(finding.saved_us, -50, 1e-6);
    assert_float_equal(finding.saved_share, -0.5, 1e-6);
    assert_int_equal(finding.verdict, WG_VERDICT_HARMLESS);
}

static void transpose(const struct thread *t)
{
    load(t, 0, 1, 4, t->y * 512 + t->x);
    store(t, 1, 0, 4, t->x * 512 + t->y);
}

static double cured_us(uint32_t shared_bytes)
{
    struct run *run = record((struct launch){transpose, {16, 64}, {32, 8}, {0}, 0});
    run->class.geometry.shared_bytes = run->recorded.kernel.geometry.shared_bytes = shared_bytes;
    analyse(run);
    double us = run->report.prediction.time_us - finding_of(run, "transposed", 0)->saved_us;
    run_destroy(run);
    return us;
}

/* Two blocks fit on an SM with either size, but with the larger there is no room for two tiles. */
TEST(a_tile_takes_shared_memory)
{
    assert_true(cured_us(115 * 1000) > 1.2 * cured_us(100 * 1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cure_that_slows_the_kernel_shows_its_loss),
        cmocka_unit_test(a_tile_takes_shared_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
