/* What a launch finds in L2 must not depend on whether the launches before it were traced. */
#include "analyzer/l2_history.h"
#include "tests/base/testing.h"

static double bytes_of_latest(const struct wg_profile *profile, const struct wg_class *class,
                              const struct wg_recording *recording)
{
    size_t count;
    WG_AUTO_FREE struct wg_recent_span *extents =
        wg_l2_history_extents(profile, class, recording, &count);
    double bytes = 0;
    for (size_t i = 0; i < count && extents[i].age == 0; i++)
        bytes += extents[i].touched_bytes;
    return bytes;
}

/* Each allocation is made a pool that is far larger than its array, as in PyTorch. */
static void expect_alike(const char *path, bool hides_whole_kernel, double factor)
{
    struct wg_profile *profile;
    assert_null(wg_profile_open(&path, 1, &profile));
    size_t compared = 0;
    for (size_t i = 0; i < profile->class_count; i++) {
        struct wg_class *class = &profile->classes[i];
        struct wg_recording recording;
        assert_null(wg_profile_load(profile, i, &recording));
        if (class->traced && recording.predecessor_count > 0 && recording.predecessors->launched) {
            struct wg_class untraced = *recording.predecessors->launched;
            double traced_bytes = bytes_of_latest(profile, class, &recording);
            for (size_t k = 0; k < recording.region_count; k++)
                recording.regions[k].size += 1 << 30;
            untraced.traced = false;
            untraced.code += hides_whole_kernel;
            untraced.geometry.grid[0] += 1;
            double growth = untraced.geometry.grid[0] / (untraced.geometry.grid[0] - 1.0);
            recording.predecessors->launched = &untraced;
            double bytes = bytes_of_latest(profile, class, &recording);
            assert_true(bytes < traced_bytes * growth * factor && bytes > traced_bytes / factor);
            compared++;
        }
        wg_recording_clear(&recording);
    }
    assert_true(compared > 1);
    wg_profile_close(profile);
}

UNIT(another_size_of_the_same_kernel_stands_in)
{
    expect_alike(WG_TESTS_DIR "/recordings/fdtd_small.wgp", false, 1.1);
}

UNIT(a_kernel_that_was_never_traced_is_like_the_one_after_it)
{
    expect_alike(WG_TESTS_DIR "/recordings/lbm_small.wgp", true, 1.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_size_of_the_same_kernel_stands_in),
        cmocka_unit_test(a_kernel_that_was_never_traced_is_like_the_one_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
