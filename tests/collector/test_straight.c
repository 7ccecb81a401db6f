/* Counts that follow from a trace, beside those that CUPTI gave on an H100 for the same launch. */
#include "base/memory.h"
#include "collector/guest/cubin_scan.h"
#include "db/profile.h"
#include "isa/straight.h"
#include "tests/base/testing.h"

/* Returns whether the class is straight. */
static bool compare_class(const struct wg_profile *profile, size_t index)
{
    const struct wg_class *class = &profile->classes[index];
    uint32_t architecture = profile->devices[class->device].architecture;
    struct wg_bytes code =
        wg_cubin_code((struct wg_bytes){class->cubin->bytes, class->cubin->size}, class->name);
    if (!class->counted || !class->traced || !wg_is_straight(code.data, code.size, architecture))
        return false;
    struct wg_recording recording;
    assert_null(wg_profile_load(profile, index, &recording));
    WG_AUTO_FREE struct wg_count *counts =
        wg_allocate(code.size, 1 + sizeof *counts / WG_INSTRUCTION_BYTES);
    assert_int_equal(wg_count_straight(code.data, code.size, architecture, &class->geometry,
                                       &recording.trace, counts),
                     recording.count_count);
    for (size_t i = 0; i < recording.count_count; i++) {
        const struct wg_count *real = &recording.counts[i];
        assert_int_equal(counts[i].offset, real->offset);
        assert_int_equal(counts[i].warps, real->warps);
        assert_int_equal(counts[i].sectors, real->sectors);
        if (real->sectors)
            assert_int_equal(counts[i].threads, real->threads);
    }
    wg_recording_clear(&recording);
    return true;
}

static size_t compare_profile(const char *path)
{
    struct wg_profile *profile;
    size_t straight = 0;
    assert_null(wg_profile_open(&path, 1, &profile));
    for (size_t i = 0; i < profile->class_count; i++)
        straight += compare_class(profile, i);
    print_message("%s: %zu of %zu\n", path, straight, profile->class_count);
    wg_profile_close(profile);
    return straight;
}

UNIT(derived_counts_are_those_that_cupti_gave)
{
    assert_in_range(compare_profile(WG_TESTS_DIR "/recordings/patterns.wgp"), 15, 25);
    assert_true(compare_profile(WG_TESTS_DIR "/recordings/pairs.wgp") > 0);
    assert_true(compare_profile(WG_TESTS_DIR "/recordings/tuning.wgp") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(derived_counts_are_those_that_cupti_gave)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
