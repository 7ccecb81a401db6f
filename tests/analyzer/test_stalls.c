/* The simulation's stalls, which are by instruction, as the report gives them: by line. */
#include "analyzer/kernel_report.h"
#include "analyzer/stalls.h"
#include "tests/base/testing.h"

#include <string.h>

static void expect_stall(const struct wg_line_stall *stall, enum wg_stall_cause cause, double share,
                         const char *text)
{
    assert_int_equal(stall->cause, cause);
    assert_float_equal(stall->share, share, 1e-6);
    assert_non_null(strstr(stall->location.at.text, text));
}

/* The kernel loads 19 values on one line, and stores them on another. */
static void stalls_of_one_line_and_cause_are_summed(void **state)
{
    (void)state;
    struct wg_profile *profile;
    assert_null(
        wg_profile_open((const char *[]){WG_TESTS_DIR "/recordings/proven/lbm.wgp"}, 1, &profile));
    const struct wg_class *class = profile->classes;
    while (!strstr(class->name, "lbm_aos"))
        class ++;
    struct wg_image *image;
    struct wg_recorded_kernel recorded;
    struct wg_kernel_analysis analysis;
    assert_null(wg_image_open(class->cubin->bytes, class->cubin->size, &image));
    assert_null(wg_recorded_kernel_load(profile, class - profile->classes, image, &recorded));
    wg_kernel_analysis_init(profile, &recorded, NULL, NULL, &analysis);

    struct wg_kernel_report kernel = {0};
    struct wg_prediction *prediction = &kernel.prediction;
    const struct wg_site *sites = analysis.trace->sites;
    for (size_t i = 0; i < analysis.trace->site_count; i++)
        prediction->stalls[prediction->stall_count++] =
            sites[i].access == WG_ACCESS_LOAD
                ? (struct wg_stall){sites[i].offset, WG_STALL_DRAM, 0.01}
                : (struct wg_stall){sites[i].offset, WG_STALL_QUEUE, 0.02};
    prediction->stalls[prediction->stall_count++] =
        (struct wg_stall){sites->offset, WG_STALL_L2, 0.05};
    wg_locate_stalls(&analysis, &kernel);
    assert_int_equal(kernel.stall_count, 3);
    expect_stall(&kernel.stalls[0], WG_STALL_QUEUE, 0.38, "next[");
    expect_stall(&kernel.stalls[1], WG_STALL_DRAM, 0.19, "current[");
    expect_stall(&kernel.stalls[2], WG_STALL_L2, 0.05, "current[");

    wg_kernel_report_clear(&kernel);
    wg_kernel_analysis_clear(&analysis);
    wg_recorded_kernel_clear(&recorded);
    wg_image_close(image);
    wg_profile_close(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(stalls_of_one_line_and_cause_are_summed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
