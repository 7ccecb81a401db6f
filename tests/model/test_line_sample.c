/* A kernel whose line sample was lost gets no verdict, unless its memory is too small to matter. */
#include "microbench/sweep.h"
#include "model/fit/probe.h"
#include "model/predict.h"
#include "tests/base/testing.h"
#include "tests/model/shipped.h"

/* Of a copy of so many bytes. */
static const char *unmodelled(uint64_t bytes, size_t kept_accesses, uint32_t sample_level)
{
    static const uint64_t exit_instruction[] = {0x794d, 0};
    struct wg_calibration *calibration = shipped("h100");
    struct wg_sweep_plan plan = {.device = &calibration->device, .buffer_bytes = 1 << 30};
    struct wg_probe probe = wg_probe_spanning(&plan, wg_probe_stream(1, 1, 16), bytes);
    probe.resident_blocks = 8;
    struct wg_trace trace = wg_probe_trace(&probe, &calibration->device);
    for (size_t i = 0; i < trace.site_count; i++) {
        trace.sites[i].lowest_address = i << 32;
        trace.sites[i].highest_address = (i << 32) + bytes / 2;
    }
    if (kept_accesses < trace.line_access_count) {
        trace.line_access_count = kept_accesses;
        trace.sample_level = sample_level;
    }
    struct wg_kernel kernel = {
        .geometry = {.grid = {probe.blocks, 1, 1}, .block = {probe.threads, 1, 1}},
        .architecture = 90,
        .code = (const unsigned char *)exit_instruction,
        .code_bytes = sizeof exit_instruction,
        .trace = &trace};
    struct wg_prediction prediction;
    assert_null(wg_predict(&kernel, calibration, &prediction, NULL));
    wg_trace_clear(&trace);
    wg_calibration_destroy(calibration);
    return prediction.unmodelled;
}

UNIT(a_sample_that_was_dropped_or_thinned_to_nothing_is_named)
{
    assert_null(unmodelled(512 << 20, SIZE_MAX, 0));
    assert_string_equal(unmodelled(512 << 20, 0, 8),
                        "memory that the sample of cache lines missed");
    assert_non_null(unmodelled(512 << 20, 1, 22));
}

UNIT(a_few_lines_need_no_sample)
{
    assert_null(unmodelled(64 << 10, 0, 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_that_was_dropped_or_thinned_to_nothing_is_named),
        cmocka_unit_test(a_few_lines_need_no_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
