/* The probes' own machine code, and the counts that follow from their settings. */
#include <string.h>

#include "microbench/machine_code.h"
#include "microbench/sweep.h"
#include "model/fit/probe.h"
#include "tests/base/testing.h"
#include "tests/model/shipped.h"

#ifdef WG_HAVE_CUDA
#include "microbench/launch.h"
#endif

/* Per warp. */
static double issued(struct wg_probe probe, enum wg_unit unit)
{
    struct wg_calibration *calibration = shipped("h100");
    probe.blocks = probe.repeats = probe.resident_blocks = 1;
    struct wg_demand demand = wg_probe_demand(&probe, calibration);
    double count = demand.issued[unit] / demand.block_warps;
    wg_demand_clear(&demand);
    wg_calibration_destroy(calibration);
    return count;
}

UNIT(rounds_and_work_say_how_often_the_loops_run)
{
    struct wg_probe probe = wg_probe_stream(4, 4, 4);
    probe.kind = WG_PROBE_BUSY_STREAM;
    probe.rounds = 10;
    probe.work = 640;
    assert_near(issued(probe, WG_UNIT_MEMORY), 10 * (4 + 4), 1e-9);
    assert_near(issued(probe, WG_UNIT_FP32), 10 * 640, 0.01);
    assert_true(issued(probe, WG_UNIT_BARRIER) == 0);
    probe.barrier = 1;
    assert_near(issued(probe, WG_UNIT_BARRIER), 10, 1e-9);
}

UNIT(a_division_never_takes_its_slow_path)
{
    struct wg_probe probe = {
        .kind = WG_PROBE_DIVISION, .threads = 32, .rounds = 10, .width_bytes = 4, .work = 1};
    assert_true(issued(probe, WG_UNIT_CALL) == 0);
    assert_near(issued(probe, WG_UNIT_SPECIAL), 10 * WG_PROBE_SHORT_UNROLL * 2, 1e-9);
}

UNIT(code_that_is_cut_short_lacks_its_last_kernel)
{
    struct wg_probe first = wg_probe_stream(1, 1, 4), last = wg_probe_stream(2, 1, 4);
    struct wg_probe_code code = {0};
    wg_probe_code_add(&code, &first, "one", 3);
    wg_probe_code_add(&code, &last, "other", 5);
    size_t bytes;
    assert_memory_equal(wg_probe_code_find(&code, &last, &bytes), "other", 5);
    while (code.size-- > 0)
        assert_null(wg_probe_code_find(&code, &last, &bytes));
    free(code.bytes);
}

UNIT(the_program_holds_the_code_of_every_planned_probe)
{
#ifdef WG_HAVE_CUDA
    struct wg_calibration *calibration = shipped("h100");
    struct wg_sweep_plan plan = wg_sweep_plan_create(&calibration->device, 1 << 30);
    wg_calibration_destroy(calibration);
    struct wg_probe_code code = {0};
    for (uint32_t architecture = 75; architecture < 130 && code.size == 0; architecture++)
        assert_null(wg_find_machine_code(architecture, plan.samples, plan.sample_count, &code));
    for (size_t i = 0, bytes; i < plan.sample_count; i++) {
        const struct wg_probe *probe = &plan.samples[i].probe;
        assert_true(wg_memory_kernel(probe) || wg_compute_kernel(probe));
        assert_non_null(wg_probe_code_find(&code, probe, &bytes));
    }
    free(code.bytes);
    free(plan.samples);
#else
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_and_work_say_how_often_the_loops_run),
        cmocka_unit_test(a_division_never_takes_its_slow_path),
        cmocka_unit_test(code_that_is_cut_short_lacks_its_last_kernel),
        cmocka_unit_test(the_program_holds_the_code_of_every_planned_probe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
