/* Real spools of an H100, from `lifetimes sized 8 4`, through import, fit, model and report. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/report.h"
#include "collector/spool/config.h"
#include "collector/spool/reader.h"
#include "db/calibration.h"
#include "model/fit/fit.h"
#include "record/import.h"
#include "tests/base/testing.h"

#define SPOOLS WG_TESTS_DIR "/collector/spools"
#define STORE WG_TESTS_DIR "/db/fixtures/format1-calibration.db"

static const char *const path = "imported.wgp";
static const struct wg_import_options options = {"imported.wgp", true, "lifetimes",
                                                 .max_traced = 8};

static struct wg_error *import_traces(const char *folder)
{
    struct wg_plan plan;
    assert_null(wg_plan_read(path, &plan));
    struct wg_error *error = wg_import_traces(folder, path, &plan, (struct wg_second_ending){0});
    wg_plan_clear(&plan);
    return error;
}

UNIT(the_spools_become_a_report)
{
    assert_null(wg_import_times(SPOOLS "/cupti", &options, &(struct wg_shortfall){0}));
    assert_null(import_traces(SPOOLS "/trace"));
    struct wg_profile *profile;
    struct wg_calibration *calibration;
    struct wg_report *report;
    assert_null(wg_profile_open(&path, 1, &profile));
    assert_true(profile->complete && profile->class_count == 1);
    assert_true(profile->classes[0].counted && profile->classes[0].traced);
    assert_int_equal(profile->classes[0].launches, 8);
    assert_null(wg_calibration_find(STORE, profile->devices, &calibration));
    assert_null(wg_calibration_borrow_code(calibration));
    assert_null(wg_calibration_fit(calibration));
    assert_null(wg_report_create(profile, calibration, &report));
    const struct wg_kernel_report *kernel = report->kernels;
    assert_int_equal(kernel->sectors, 2048);
    assert_int_equal(kernel->ideal_sectors, 256);
    assert_true(kernel->is_predicted);
    assert_float_equal(kernel->prediction.time_us, kernel->measured_us, 2);
    assert_string_equal(kernel->findings[0].pattern, "strided");
    assert_string_equal(basename(kernel->findings[0].locations[0].at.file), "lifetimes.cu");
    wg_report_destroy(report);
    wg_calibration_destroy(calibration);
    wg_profile_close(profile);
}

static void write_prefix(struct wg_span file, size_t size)
{
    FILE *out = fopen(WG_SPOOL_PREFIX "cut", "wbe");
    assert_int_equal(fwrite(file.bytes, 1, size, out), size);
    fclose(out);
}

static struct wg_class import_prefix(struct wg_span file, size_t size, bool is_trace)
{
    write_prefix(file, size);
    struct wg_error *error =
        is_trace ? import_traces(".") : wg_import_times(".", &options, &(struct wg_shortfall){0});
    struct wg_profile *profile;
    if (error) {
        assert_non_null(strstr(error->message, "no kernel"));
        wg_error_destroy(error);
        return (struct wg_class){0};
    }
    assert_null(wg_profile_open(&path, 1, &profile));
    assert_int_equal(profile->complete, is_trace || size == file.size);
    struct wg_class class = profile->classes[0];
    wg_profile_close(profile);
    return class;
}

/* A process may be killed, or the disk may fill, after any byte. */
UNIT(a_longer_prefix_never_gives_less)
{
    struct wg_spool_files first, second;
    assert_null(wg_spool_files_open(SPOOLS "/cupti", WG_SPOOL_PREFIX, &first));
    assert_null(wg_spool_files_open(SPOOLS "/trace", WG_SPOOL_PREFIX, &second));
    uint64_t launches = 0;
    for (size_t cut = first.files->size; cut > 0; cut = cut * 3 / 4) {
        uint64_t now = import_prefix(*first.files, first.files->size - cut, false).launches;
        assert_in_range(now, launches, 8);
        launches = now;
    }
    assert_int_equal(launches, 8);
    import_prefix(*first.files, first.files->size, false);
    for (size_t cut = second.files->size; cut > 0; cut /= 4)
        assert_false(import_prefix(*second.files, second.files->size - cut, true).traced);
    assert_true(import_prefix(*second.files, second.files->size, true).traced);
    wg_spool_files_close(&first);
    wg_spool_files_close(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_spools_become_a_report),
        cmocka_unit_test(a_longer_prefix_never_gives_less),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    unlink(WG_SPOOL_PREFIX "cut");
    return failures;
}
